//! Scene files, and quantities with their units. No world is built, so no other file is read.

#![no_main]

use pliant::{Scene, Value};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let quantity = Value::table([("world", Value::table([("time_step", text.into())]))]);
    for error in [Scene::loads(text), Scene::from_table(&quantity)]
        .into_iter()
        .filter_map(Result::err)
    {
        let shown = error.to_string();
        assert!(
            !shown.contains(|own: char| own.is_control() && own != '\n'),
            "{shown:?}"
        );
        assert!(
            error
                .line()
                .is_none_or(|line| line <= text.split('\n').count()),
            "{shown}"
        );
    }
});
