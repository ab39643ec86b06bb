//! The builders on real worlds.

use crate::common::corpus;
use crate::*;

#[test]
#[ignore = "needs the corpus"]
fn every_builder_runs_and_a_cook_takes_the_proxies_in() {
    for case in corpus() {
        let (out, cook, exported) = (Scratch::new(), Scratch::new(), Scratch::new());
        for (builder, flags) in [("hlod", &[][..]), ("minimap", &["--size", "64"]), ("stats", &[]), ("collect", &[])] {
            Run::of(case.command(&["build", builder]).args(flags).arg("--out").arg(&out)).exits(0);
        }
        let collected = read_json(&out.join("collect.json"))["actors"].as_array().unwrap().len();
        assert_eq!(read_json(&out.join("stats.json"))["total"]["actors"], collected, "{}", case.name);

        Run::of(case.command(&["cook"]).arg("--allow-unreadable").arg("--hlod").arg(&out).arg("--out").arg(&cook))
            .exits(0);
        let cells = read_json(&cook.join("manifest.json"))["cells"].clone();
        for proxy in read_json(&out.join("hlod.json"))["proxies"].as_array().unwrap() {
            let cell = row(&cells, "name", proxy["cell"].as_str().unwrap());
            let source = row(&cell["hlods"], "actor", proxy["guid"].as_str().unwrap())["source_cell"].as_str().unwrap();
            assert_eq!(source, proxy["source_cell"], "{}", case.name);
            assert_eq!(cell["data_layers"], row(&cells, "name", source)["data_layers"], "{}", case.name);
        }
        worldcook!("cells", "export", cook, "--to", exported).exits(0);
        assert_eq!(std::fs::read_dir(exported.path()).unwrap().count(), cells.as_array().unwrap().len() + 1);
    }
}
