//! A transform as JSON output shows it.

use glam::{DQuat, DVec3};
use serde::{Deserialize, Serialize};

use super::{Rotator, Transform};

/// The keys are those of a text world's `transform`, so one can be pasted there.
#[derive(Serialize, Deserialize)]
pub(crate) struct Pose {
    location: DVec3,
    /// To a millionth of a degree, for people.
    rotation: Rotator,
    quaternion: DQuat,
    scale: DVec3,
}

impl From<Transform> for Pose {
    fn from(Transform { rotation: quaternion, translation: location, scale }: Transform) -> Self {
        let Rotator { pitch, yaw, roll } = Rotator::from_quat(quaternion);
        // Adding zero turns -0 into 0.
        let [pitch, yaw, roll] = [pitch, yaw, roll].map(|angle| (angle * 1e6).round() / 1e6 + 0.0);
        Self { location, rotation: Rotator { pitch, yaw, roll }, quaternion, scale }
    }
}
