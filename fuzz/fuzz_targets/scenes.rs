//! Scene files, and quantities with their units. No world is built, so no other file is read.

#![no_main]

use pliant::{Error, Scene, Value};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let quantity = Value::table([("world", Value::table([("time_step", text.into())]))]);
    for scene in [Scene::loads(text), Scene::from_table(&quantity)] {
        match scene.map(|scene| scene.dumps()) {
            Ok(written) => assert_eq!(Scene::loads(&written).unwrap().dumps(), written),
            Err(error) => check(&error, text),
        }
    }
});

/// A refusal must be fit to print, and point into the text.
fn check(error: &Error, text: &str) {
    let shown = error.to_string().replace('\n', " ");
    assert!(!shown.contains(char::is_control), "{shown:?}");
    assert!(error.line() <= Some(text.split('\n').count()), "{shown}");
}
