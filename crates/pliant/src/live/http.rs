//! As much of HTTP/1.1 as the page needs, with a bound on every size and every wait.

use std::io::{self, Read, Write};
use std::net::TcpStream;
use std::time::{Duration, Instant};

const MOST_HEAD: usize = 32 << 10;
const MOST_BODY: usize = 256 << 10;
/// For the whole of a request, and for each write.
const PATIENCE: Duration = Duration::from_secs(10);

/// The page may not be framed, and may reach nothing but this server.
const POLICY: &str = "Cache-Control: no-store\r\nX-Content-Type-Options: nosniff\r\n\
    Referrer-Policy: same-origin\r\nCross-Origin-Resource-Policy: same-origin\r\n\
    Content-Security-Policy: default-src 'none'; script-src 'self' 'unsafe-inline' data:; \
    style-src 'self' 'unsafe-inline'; img-src data:; connect-src 'self'; frame-ancestors 'none'\r\n";

pub(super) struct Request {
    pub method: String,
    pub path: String,
    headers: Vec<(String, String)>,
    pub body: Vec<u8>,
}

pub(super) struct Response {
    pub status: &'static str,
    /// One header, besides those of every response.
    pub header: String,
    pub body: Vec<u8>,
}

pub(super) struct Connection {
    stream: TcpStream,
    unread: Vec<u8>,
}

impl Request {
    /// Every value of a header, whose name is given in lower case.
    pub fn values(&self, name: &str) -> impl Iterator<Item = &str> {
        let named = self.headers.iter().filter(move |own| own.0 == name);
        named.map(|own| &*own.1)
    }

    fn length(&self) -> Result<usize, Response> {
        let lengths = Vec::from_iter(self.values("content-length").map(str::parse::<usize>));
        match (&lengths[..], self.values("transfer-encoding").next()) {
            ([], None) => Ok(0),
            (&[Ok(length @ ..=MOST_BODY)], None) => Ok(length),
            ([Ok(_)], None) => Err(Response::refusal("413 Content Too Large", "too large")),
            _ => Err(Response::malformed("give one Content-Length")),
        }
    }
}

impl Response {
    pub fn of(kind: &str, body: impl Into<Vec<u8>>) -> Self {
        Self {
            status: "200 OK",
            header: format!("Content-Type: {kind}"),
            body: body.into(),
        }
    }

    pub fn refusal(status: &'static str, reason: &str) -> Self {
        let text = Self::of("text/plain; charset=utf-8", format!("Pliant: {reason}\n"));
        Self { status, ..text }
    }

    pub fn malformed(reason: &str) -> Self {
        Self::refusal("400 Bad Request", reason)
    }
}

impl Connection {
    pub fn new(stream: TcpStream) -> io::Result<Self> {
        stream.set_nodelay(true)?;
        stream.set_write_timeout(Some(PATIENCE))?;
        let unread = Vec::new();
        Ok(Self { stream, unread })
    }

    /// The next request, or what is wrong with it. None if the peer has left or is too slow.
    pub fn receive(&mut self) -> Option<Result<Request, Response>> {
        let deadline = Instant::now() + PATIENCE;
        let (mut request, start) = loop {
            match head(&self.unread) {
                Ok(Some(head)) => break head,
                Ok(None) => self.fill(deadline)?,
                Err(refusal) => return Some(Err(refusal)),
            }
        };
        let end = match request.length() {
            Ok(length) => start + length,
            Err(refusal) => return Some(Err(refusal)),
        };
        while self.unread.len() < end {
            self.fill(deadline)?;
        }
        request.body = self.unread.drain(..end).skip(start).collect();
        Some(Ok(request))
    }

    fn fill(&mut self, deadline: Instant) -> Option<()> {
        let left = deadline.checked_duration_since(Instant::now())?;
        self.stream.set_read_timeout(Some(left)).ok()?;
        let mut buffer = [0; 8192];
        let count = self.stream.read(&mut buffer).ok().filter(|&own| own > 0)?;
        self.unread.extend(&buffer[..count]);
        Some(())
    }

    /// Says whether the connection stays open, as it does after a success.
    pub fn send(&mut self, response: &Response) -> bool {
        let Response {
            status,
            header,
            body,
        } = response;
        let (stays, length) = (status.starts_with('2'), body.len());
        let connection = if stays { "keep-alive" } else { "close" };
        let head = format!(
            "HTTP/1.1 {status}\r\n{header}\r\n{POLICY}Content-Length: {length}\r\n\
             Connection: {connection}\r\n\r\n"
        );
        let whole = [head.as_bytes(), body].concat();
        self.stream.write_all(&whole).is_ok() && stays
    }
}

/// A request without its body, and where that starts; none if more is to come.
fn head(bytes: &[u8]) -> Result<Option<(Request, usize)>, Response> {
    let mut headers = [httparse::EMPTY_HEADER; 64];
    let mut parsed = httparse::Request::new(&mut headers);
    let start = match parsed.parse(&bytes[..bytes.len().min(MOST_HEAD)]) {
        Ok(httparse::Status::Complete(start)) => start,
        Ok(httparse::Status::Partial) if bytes.len() < MOST_HEAD => return Ok(None),
        Ok(httparse::Status::Partial) | Err(httparse::Error::TooManyHeaders) => {
            let status = "431 Request Header Fields Too Large";
            return Err(Response::refusal(status, "too large"));
        }
        Err(cause) => return Err(Response::malformed(&cause.to_string())),
    };
    let header = |own: &httparse::Header| {
        let value = String::from_utf8_lossy(own.value);
        (own.name.to_ascii_lowercase(), value.trim().to_owned())
    };
    let request = Request {
        method: parsed.method.unwrap_or_default().to_owned(),
        path: parsed.path.unwrap_or_default().to_owned(),
        headers: parsed.headers.iter().map(header).collect(),
        body: Vec::new(),
    };
    Ok(Some((request, start)))
}
