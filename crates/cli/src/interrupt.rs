//! Ctrl-C: the first ends a run after its step, and the second ends the program at once.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

pub struct Interrupt(Arc<AtomicBool>);

impl Interrupt {
    /// Starts listening, for the rest of the process.
    pub fn listen() -> Self {
        let asked = Arc::new(AtomicBool::new(false));
        for signal in [SIGINT, SIGTERM] {
            // Actions run in this order. Without them the signal ends the program as usual.
            let _ = flag::register_conditional_default(signal, Arc::clone(&asked))
                .and_then(|_| flag::register(signal, Arc::clone(&asked)));
        }
        Self(asked)
    }

    pub fn is_asked(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

/// Makes a file that outgrows `ulimit -f` a failed write, like a full disk, and not the program's end.
pub fn survive_size_limit() {
    #[cfg(unix)]
    let _ = flag::register(signal_hook::consts::SIGXFSZ, Arc::default());
}

impl Drop for Interrupt {
    /// Handlers cannot be taken back, so from now on they do what the default would.
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}
