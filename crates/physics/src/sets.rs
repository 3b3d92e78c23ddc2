//! Sorts bodies into the sets that pairs of them join.

#[derive(Debug, Default)]
pub(crate) struct Sets {
    parents: Vec<usize>,
}

impl Sets {
    /// Puts each of `count` bodies in a set of its own.
    pub fn part(&mut self, count: usize) {
        crate::reuse::refill(&mut self.parents, 0..count);
    }

    pub fn join(&mut self, pair: [usize; 2]) {
        let [a, b] = pair.map(|body| self.first(body));
        self.parents[a.max(b)] = a.min(b);
    }

    /// The first body of a body's set.
    pub fn first(&mut self, mut body: usize) -> usize {
        while self.parents[body] != body {
            self.parents[body] = self.parents[self.parents[body]];
            body = self.parents[body];
        }
        body
    }
}
