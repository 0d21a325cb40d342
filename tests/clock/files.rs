//! Readings as people write and save them.

use arcwise::models::clock::{Drawing, Face, Order, Reading, Seen, read_readings};
use proptest::prelude::*;

use crate::strings;

fn read(face: &str, text: &str) -> Result<Vec<String>, String> {
    let readings = read_readings(text.as_bytes(), face.parse().unwrap(), Order::default());
    readings.map(strings).map_err(|error| error.to_string())
}

#[test]
fn every_form_gives_the_same_readings() {
    let expected = Ok(strings(["0110000:1101101", "0000000:1111001"]));
    for text in [
        "0110000:1101101\n0000000:1111001\n",
        "bc abdeg\n- abcdg",
        "CB, GEDBA\r\n-, ABCDG\r\n",
        "0x06;0X5B\r0x0;0x4f\r",
        "\u{feff}Readings of Monday\n\nleft,right\n\"bc\",\"abdeg\"\n,\n-\tabcdg   # after lunch\n\n",
        "    _\n  | _|\n  ||_\n    _\n    _|\n    _|\n",
        "     _ \n  |  _|\n  | |_ \n\n     _ \n     _|\n     _|\n\n\n",
        "# two pictures\n   ... ._.\n   ..| ._|\n   ..| |_.\n   ... ._.\n   ... ._|\n   ... ._|",
    ] {
        assert_eq!(read("counter:2", text), expected, "{text}");
    }
}

#[test]
fn what_could_not_be_seen() {
    assert_eq!(read("counter:2", "?\n? 01?0???"), Ok(strings(["???????:???????", "???????:01?0???"])));
    assert_eq!(read("counter:2", "......\n......\n.....|"), Ok(strings(["0000000:0010000"])));
    assert_eq!(read("digit", " ?\n|_?\n  |"), Ok(strings(["??10011"])));
}

#[test]
fn errors_name_the_place_and_the_cause() {
    for (face, text, expected) in [
        ("digit", "", "there are no readings"),
        ("digit", "bc\n011000", "line 2, column 1: a digit has 7 segments"),
        ("digit", "bh\nbc", "line 1, column 1: \"bh\" is not a digit"),
        ("digit", "bc\nbbc", "line 2, column 1: \"bbc\" is not a digit"),
        ("digit", "bc\n\u{1b}[2J", "\"\\u{1b}[2J\" is not a digit"),
        ("counter:2", "bc:0xc0", "line 1, column 4: 0xc0 has bit 7 set"),
        ("24h", "bc:bc:bc", "line 1: the face `24h` has 4 digits, but this reading has 3"),
        ("digit", " _\n|_|\n|_|_", "line 3, column 4"),
        ("digit", "cf at first\nbc", "line 1, column 4: \"at\" is not a digit"),
        ("counter:2", ".\n.\n     |", "too few segments are lit to tell how far apart"),
        ("counter:2", "unknown,bc\nbc,bc", "line 1, column 1: \"unknown\" is not a digit"),
        ("counter:2", "#N/A,bc\nbc,bc", "line 1, column 1: \"#N/A\" is not a digit"),
        ("digit", "b\0c\0", "not UTF-8 text"),
        ("digit", &"0".repeat(1 << 17), "line 1: longer than"),
    ] {
        let error = read(face, text).unwrap_err();
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn values_are_read_as_people_say_them() {
    let value = |face: Face, text| face.value(text).map(|value| value.to_string()).ok();
    assert_eq!(value(Face::HOURS_24_SECONDS, "Midnight").unwrap(), "00:00:00");
    assert_eq!(value(Face::HOURS_12, "midnight").unwrap(), "12:00");
    assert_eq!(value(Face::HOURS_24, "6:30").unwrap(), "06:30");
    for (face, text) in
        [(Face::HOURS_12, "0:30"), (Face::HOURS_24, "24:00"), (Face::HOURS_24, "6:60"), (Face::DIGIT, "10")]
    {
        assert_eq!(value(face, text), None);
    }
}

/// Dead segments leave rows and columns blank, and an editor may trim them. That may make a file unclear, but
/// must never make it say something else.
#[test]
fn drawn_pictures_are_read_back_or_refused() {
    let digit = prop_oneof![Just(0u8), 0..128u8, (0..7u8).prop_map(|segment| 1 << segment)];
    let logs = prop::collection::vec(prop::collection::vec(digit, 4), 1..5);

    proptest!(crate::support::config(3000), |(face in "digit|counter:2|24h", log in logs, gap in "\n?")| {
        let parsed: Face = face.parse().unwrap();
        let reading = |lit: &Vec<u8>| {
            Reading::new(&lit[..parsed.digits()].iter().map(|&lit| Seen::exactly(lit)).collect::<Vec<_>>()).unwrap()
        };
        let readings: Vec<_> = log.iter().map(reading).collect();
        let rows = |&reading: &Reading| {
            let drawn = Drawing::new(parsed).panel(reading, "").to_string();
            drawn.split_inclusive('\n').take(3).collect::<String>()
        };
        let text = readings.iter().map(rows).collect::<Vec<_>>().join(&gap);
        if let Ok(found) = read(&face, &text) {
            prop_assert_eq!(found, strings(&readings), "\n{}", text);
        }
    });
}
