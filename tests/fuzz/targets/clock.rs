//! The first line is read as each of the settings, and the rest as a file of readings.
#![no_main]

mod common;

use arcwise::models::clock::{Face, Faults, Order, Reading, Shapes, read_readings};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (setting, file) = common::split_setting(bytes);
    _ = (setting.parse::<Shapes>(), setting.parse::<Faults>(), setting.parse::<Reading>());
    for face in [Face::DIGIT, Face::HOURS_12, Face::HOURS_24_SECONDS] {
        if let Ok(value) = face.value(&setting) {
            assert_eq!(face.value(&value.to_string()), Ok(value));
        }
    }
    let (face, order) = (setting.parse().unwrap_or(Face::DIGIT), setting.parse().unwrap_or_default());
    for reading in common::check_reader(file, |file| read_readings(file, face, order)) {
        assert_eq!(Reading::parse(&reading.to_string(), face, Order::default()), Ok(reading));
    }
});
