//! Keeping what a loop reads near at hand, where it does not all fit in the cache.

/// The rank of a place on Morton's curve, along which the cells of one parent follow each other.
pub fn z_order(place: [u32; 3]) -> u64 {
    (0..63)
        .map(|bit| u64::from(place[bit % 3] >> (bit / 3) & 1) << bit)
        .sum()
}

/// Starts to load `items` into the cache, on processors that take such a hint.
#[inline(always)]
pub fn prefetch<T>(items: &[T]) {
    #[cfg(target_arch = "x86_64")]
    if let Some(sse) = pulp::core_arch::x86::Sse::try_new() {
        const LINE: usize = 64;
        for line in 0..size_of_val(items).div_ceil(LINE) {
            let address = items.as_ptr().cast::<i8>().wrapping_add(line * LINE);
            sse._mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address);
        }
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = items;
}
