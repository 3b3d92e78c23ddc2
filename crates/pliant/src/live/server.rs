//! Who may ask, and for what. The routes are private to the page.

use std::net::{TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Sender, channel};
use std::time::Duration;

use super::command::{Call, Command};
use super::http::{Connection, Request, Response};
use super::page;
use crate::{Error, Result};

const MOST_CONNECTIONS: usize = 64;

pub(super) struct Server {
    pub port: u16,
    /// The first part of every path.
    pub secret: String,
    /// A path that leads to the page once. Unlike the secret, it may stand in a browser's command
    /// line, which other users can read.
    pub ticket: String,
    is_ticket_used: AtomicBool,
    pub is_stopped: AtomicBool,
    pub calls: Sender<Call>,
}

impl Server {
    pub fn new(port: u16, calls: Sender<Call>) -> Result<Self> {
        Ok(Self {
            port,
            secret: token()?,
            ticket: token()?,
            is_ticket_used: AtomicBool::new(false),
            is_stopped: AtomicBool::new(false),
            calls,
        })
    }

    /// Serves each connection on a thread of its own, until it is stopped.
    pub fn listen(self: Arc<Self>, listener: &TcpListener) {
        let places = Arc::new(());
        while !self.is_stopped.load(Ordering::SeqCst) {
            let Ok((stream, _)) = listener.accept() else {
                std::thread::sleep(Duration::from_millis(50));
                continue;
            };
            if Arc::strong_count(&places) <= MOST_CONNECTIONS {
                let (server, place) = (Arc::clone(&self), Arc::clone(&places));
                // Without a thread the connection is dropped, and the page tries again.
                let _ = std::thread::Builder::new().spawn(move || server.converse(stream, place));
            }
        }
    }

    fn converse(&self, stream: TcpStream, _place: Arc<()>) -> Option<()> {
        let mut connection = Connection::new(stream).ok()?;
        loop {
            let outcome = connection.receive()?.and_then(|own| self.answer(&own));
            let (Ok(response) | Err(response)) = outcome;
            connection.send(&response).then_some(())?;
        }
    }

    fn answer(&self, request: &Request) -> Result<Response, Response> {
        self.check_origin(request)?;
        let path = request.path.strip_prefix('/').unwrap_or_default();
        let (first, route) = path.split_at(path.find('/').unwrap_or(path.len()));
        let is_ticket =
            same(first, &self.ticket) && !self.is_ticket_used.swap(true, Ordering::SeqCst);
        if !is_ticket && !same(first, &self.secret) {
            return Err(forbidden(
                "open the whole address that `pliant live` printed",
            ));
        }
        match (&*request.method, route) {
            _ if is_ticket || route.is_empty() => Ok(Response {
                status: "303 See Other",
                header: format!("Location: /{}/", self.secret),
                body: Vec::new(),
            }),
            ("GET", "/") => Ok(Response::of("text/html; charset=utf-8", page::page())),
            ("POST", "/call") => self.call(&request.body),
            _ => Err(Response::refusal("404 Not Found", "there is no such page")),
        }
    }

    /// A foreign `Host` is a name that was made to point here, whose pages would count as our own.
    fn check_origin(&self, request: &Request) -> Result<(), Response> {
        let is_own = |host: &str| {
            let (name, port) = host.split_once(':').unwrap_or((host, "80"));
            matches!(name, "127.0.0.1" | "localhost") && port.parse() == Ok(self.port)
        };
        let host = match Vec::from_iter(request.values("host"))[..] {
            [host] if is_own(host) => host,
            _ => return Err(forbidden("this server answers only to its own address")),
        };
        // A link to the page may be followed from anywhere, since it takes the secret to make one.
        let is_visit = request.method == "GET" && request.values("sec-fetch-dest").eq(["document"]);
        let is_foreign = (request.values("origin"))
            .any(|own| own.strip_prefix("http://") != Some(host))
            || (request.values("sec-fetch-site")).any(|own| own != "same-origin" && !is_visit);
        match is_foreign {
            true => Err(forbidden("requests from other origins are refused")),
            false => Ok(()),
        }
    }

    fn call(&self, body: &[u8]) -> Result<Response, Response> {
        let command: Command =
            serde_json::from_slice(body).map_err(|own| Response::malformed(&own.to_string()))?;
        let (reply, replies) = channel();
        let sent = self.calls.send(Call::Ask(command, reply));
        let body = sent.ok().and_then(|()| replies.recv().ok());
        (body.map(|body| Response::of("application/octet-stream", body)))
            .ok_or_else(|| Response::refusal("503 Service Unavailable", "the program has ended"))
    }
}

fn forbidden(reason: &str) -> Response {
    Response::refusal("403 Forbidden", reason)
}

fn token() -> Result<String> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes)
        .map_err(|cause| Error::scene(format!("the system gives no random numbers: {cause}")))?;
    Ok(format!("{:032x}", u128::from_le_bytes(bytes)))
}

/// In a time that does not tell where they differ.
fn same(given: &str, secret: &str) -> bool {
    let differences = given.bytes().zip(secret.bytes()).map(|(a, b)| a ^ b);
    given.len() == secret.len() && differences.fold(0, |all, own| all | own) == 0
}
