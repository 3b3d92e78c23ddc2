//! The live page: the viewer, with the modules of `viewer/live`.

use crate::view::Page;

macro_rules! modules {
    ($($name:literal),*) => {
        &[$((concat!("live/", $name), include_str!(concat!("../../../../viewer/live/", $name)))),*]
    };
}

pub(super) fn page() -> String {
    let page = Page {
        title: "Live",
        modules: modules![
            "controls.js",
            "editor.js",
            "files.js",
            "link.js",
            "main.js",
            "poke.js",
            "sketch.js",
            "tools.js",
            "widgets.js"
        ],
        entry: "live/main.js",
        style: include_str!("../../../../viewer/live/style.css"),
        connect: true,
        data: "",
    };
    page.html()
}
