//! The `worldcook` command.

fn main() -> std::process::ExitCode {
    worldcook::cli::main()
}
