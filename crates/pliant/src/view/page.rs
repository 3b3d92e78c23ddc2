//! One HTML file that holds the viewer's modules.
//!
//! An import map names each module as a `data:` URL. Such a URL has no folder, so relative imports
//! are rewritten to those names.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Map, json};

/// Paths under `viewer/`, each with its text.
macro_rules! modules {
    ($($path:literal),* $(,)?) => {
        [$(($path, include_str!(concat!("../../../../viewer/", $path)))),*]
    };
}
pub(super) use modules;

const VIEWER: &[(&str, &str)] = &modules![
    "body.js",
    "camera.js",
    "colors.js",
    "dom.js",
    "fields.js",
    "gestures.js",
    "gl.js",
    "glyphs.js",
    "legend.js",
    "marks.js",
    "packet.js",
    "panel.js",
    "picking.js",
    "renderer.js",
    "section.js",
    "shaders.js",
    "shading.js",
    "stage.js",
    "units.js",
    "vector.js",
    "viewer.js",
];
const STYLE: &str = include_str!("../../../../viewer/style.css");
const POLICY: &str = "default-src 'none'; script-src 'unsafe-inline' data:; \
                      style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'";

pub(crate) struct Page<'a> {
    /// Any text.
    pub title: &'a str,
    /// Further modules: paths under `viewer/`, each with its text.
    pub modules: &'a [(&'a str, &'a str)],
    /// The one of those that starts the page.
    pub entry: &'a str,
    /// Further CSS.
    pub style: &'a str,
    /// Whether the page may talk to the server that it came from.
    pub connect: bool,
    /// Lines of base64, for the element `#data`.
    pub data: &'a str,
}

impl Page<'_> {
    pub fn html(&self) -> String {
        let module = |&(path, source): &(&str, &str)| {
            let folder = &path[..path.rfind('/').map_or(0, |at| at + 1)];
            let source = source
                .replace("from \"./", &format!("from \"viewer/{folder}"))
                .replace("from \"../", "from \"viewer/");
            let source = BASE64_STANDARD.encode(format!("{source}//# sourceURL=viewer/{path}\n"));
            let url = format!("data:text/javascript;charset=utf-8;base64,{source}");
            (format!("viewer/{path}"), url.into())
        };
        let imports = Map::from_iter(VIEWER.iter().chain(self.modules).map(module));
        let connect = if self.connect { "'self'" } else { "'none'" };
        format!(
            r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{POLICY}; connect-src {connect}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title} · Pliant</title>
<link rel="icon" href="data:,">
<style>{STYLE}{style}</style>
<script type="importmap">{map}</script>
<main id="app"></main>
<noscript><p class="alert">This page needs JavaScript. Save it, and open it in a browser.</p></noscript>
<script type="text/plain" id="data">{data}</script>
<script type="module">import "viewer/{entry}";</script>
</html>
"#,
            title = self.title.replace('&', "&amp;").replace('<', "&lt;"),
            style = self.style,
            map = json!({ "imports": imports }),
            data = self.data,
            entry = self.entry,
        )
    }
}
