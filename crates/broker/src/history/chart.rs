//! Calls counted over time.

use hermes_gate_policy::Verdict;

use super::Found;
use crate::{Bucket, Millis};

const MINUTE: Millis = 60_000;
const HOUR: Millis = 60 * MINUTE;
const DAY: Millis = 24 * HOUR;

/// The widths that a bar can have, narrowest first.
const STEPS: [Millis; 9] = [MINUTE, 2 * MINUTE, 5 * MINUTE, 15 * MINUTE, 30 * MINUTE, HOUR, 4 * HOUR, 12 * HOUR, DAY];
const FEWEST_BARS: u64 = 24;
const MOST_BARS: u64 = 60;

/// Bars of one width, from `since` or the first call up to now. `calls` is oldest first.
pub(super) fn buckets(calls: &[Found<'_>], since: Option<Millis>, now: Millis) -> Vec<Bucket> {
    let (Some(((oldest, _), _)), Some(((latest, _), _))) = (calls.first(), calls.last()) else {
        return Vec::new();
    };
    let (start, end) = (since.unwrap_or(*oldest), now.max(*latest));
    let narrowest = (end - start).div_ceil(MOST_BARS - 1);
    let step = STEPS.into_iter().find(|step| *step >= narrowest).unwrap_or(narrowest.next_multiple_of(DAY));
    let last = end / step;
    let first = (start / step).min(last.saturating_sub(FEWEST_BARS - 1));

    let mut bars: Vec<_> = (first..=last)
        .map(|bar| Bucket { from: bar * step, to: (bar + 1).saturating_mul(step), allowed: 0, asked: 0, blocked: 0 })
        .collect();
    for ((at, _), entry) in calls {
        if let Some(bar) = bars.get_mut((at / step - first) as usize) {
            match entry.verdict {
                Verdict::Allow => bar.allowed += 1,
                Verdict::Ask => bar.asked += 1,
                Verdict::Block => bar.blocked += 1,
            }
        }
    }
    bars
}
