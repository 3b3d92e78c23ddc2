//! `pliant live`: a running world, served to a page on this machine.

mod command;
mod draft;
mod edit;
mod folder;
mod hand;
mod http;
mod page;
mod play;
mod server;
mod session;
mod slab;
mod tables;
mod touch;
mod tuning;

use std::fmt;
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::sync::mpsc::channel;
use std::thread::Builder;

use command::Call;
use draft::Draft;
use server::Server;
use session::Session;

use crate::{Error, Result};

/// Serves until it is dropped. Only for the `pliant` program: it is no part of the stable interface.
#[doc(hidden)]
pub struct LiveServer {
    server: Arc<Server>,
    warnings: Vec<String>,
}

impl LiveServer {
    /// Without a scene, the editor starts empty in the working folder. Port 0 is any free one.
    pub fn start(scene: Option<&Path>, port: u16, threads: Option<usize>) -> Result<Self> {
        let unavailable = |cause| {
            Error::scene(format!("cannot listen on port {port}: {cause}"))
                .with_remedy("choose another, or leave --port out to take a free one")
        };
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).map_err(unavailable)?;
        let session = Session::new(Draft::open(scene)?, threads)?;
        let (calls, inbox) = channel();
        let server = Server::new(listener.local_addr().map_err(unavailable)?.port(), calls)?;
        let live = Self {
            server: Arc::new(server),
            warnings: session.warnings().to_vec(),
        };
        let server = Arc::clone(&live.server);
        (Builder::new().name("pliant-live".into()))
            .spawn(move || session.serve(&inbox))
            .and_then(|_| Builder::new().spawn(move || server.listen(&listener)))
            .map_err(|cause| Error::scene(format!("cannot start a thread: {cause}")))?;
        Ok(live)
    }

    /// The page's address, with its secret.
    pub fn address(&self) -> String {
        format!(
            "http://127.0.0.1:{}/{}/",
            self.server.port, self.server.secret
        )
    }

    /// An address that leads there once, and so may be shown to other users of the machine.
    pub fn ticket(&self) -> String {
        format!(
            "http://127.0.0.1:{}/{}",
            self.server.port, self.server.ticket
        )
    }

    /// Those of the scene that it started with.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }
}

impl Drop for LiveServer {
    /// It does not wait for a step to end. A last connection wakes the listener.
    fn drop(&mut self) {
        self.server.is_stopped.store(true, Ordering::SeqCst);
        let _ = self.server.calls.send(Call::End);
        let _ = TcpStream::connect((Ipv4Addr::LOCALHOST, self.server.port));
    }
}

impl fmt::Debug for LiveServer {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        (formatter
            .debug_struct("LiveServer")
            .field("port", &self.server.port))
        .finish_non_exhaustive()
    }
}
