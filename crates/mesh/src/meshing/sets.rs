//! Sets of indices, in an order that never varies.

/// For each of `count` items, the lowest item to which a chain of pairs joins it.
pub(crate) fn connected(count: usize, pairs: impl IntoIterator<Item = [u32; 2]>) -> Vec<u32> {
    let mut parents: Vec<u32> = (0..count as u32).collect();
    for pair in pairs {
        let [a, b] = pair.map(|mut item| {
            while parents[item as usize] != item {
                parents[item as usize] = parents[parents[item as usize] as usize];
                item = parents[item as usize];
            }
            item
        });
        parents[a.max(b) as usize] = a.min(b);
    }
    for item in 0..count {
        parents[item] = parents[parents[item] as usize];
    }
    parents
}

pub(crate) fn distinct<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut items: Vec<T> = items.into_iter().collect();
    items.sort_unstable();
    items.dedup();
    items
}
