//! Work on many threads, with its results taken in order.
//!
//! There is no thread for the results. Whichever worker finds the next one ready folds it, so two
//! cores are two busy threads, and a result is usually folded on the core whose cache holds it.
//! Workers start one by one while there are jobs left, so a small file never starts any.

use std::collections::VecDeque;
use std::ops::ControlFlow;
use std::sync::{Condvar, LazyLock, Mutex, MutexGuard, PoisonError};
use std::thread::Scope;

use crate::error::contain_panic;
use crate::sync::lock;
use crate::{Error, ErrorKind, Result};

/// As much as a main thread has, since some parsers recurse to the depth limit.
pub(crate) const STACK_SIZE: usize = 8 << 20;

/// Does one job with a worker's own scratch space, and delivers any number of results.
/// Delivery fails once the run has ended.
pub(crate) type Work<'a, Job, Scratch, Out> =
    dyn Fn(Job, &mut Scratch, &mut dyn FnMut(Out) -> Result<()>) -> Result<()> + Sync + 'a;

/// Takes the next result in order, with scratch space of its own, and says whether to go on.
pub(crate) type Fold<'a, Scratch, Out> = dyn FnMut(Out, &mut Scratch) -> Result<ControlFlow<()>> + Send + 'a;

/// Runs `work` on every job and `fold` on every result, in the order of the jobs.
/// 0 `threads` is one for each core. A job's error counts only when its turn comes, so the outcome is that of a plain loop.
pub(crate) fn in_order<Job, Scratch: Default + Send, Out: Send>(
    threads: usize,
    mut jobs: impl Iterator<Item = Job> + Send,
    work: &Work<'_, Job, Scratch, Out>,
    fold: &mut Fold<'_, Scratch, Out>,
) -> Result<()> {
    let run = Run {
        jobs: Mutex::new(Jobs { source: &mut jobs, taken: 0, threads, started: 1 }),
        queue: Mutex::new(Queue {
            slots: VecDeque::new(),
            first_job: 0,
            waiting: 0,
            most_waiting: 2,
            is_folding: false,
            outcome: None,
        }),
        changed: Condvar::new(),
        work,
        fold: Mutex::new((fold, Scratch::default())),
    };
    std::thread::scope(|scope| run.worker(scope));
    lock(&run.queue).outcome.take().unwrap_or(Ok(()))
}

/// Asking the system reads several files, which would show in the time of a small read.
pub(crate) fn or_all_cores(threads: usize) -> usize {
    static CORES: LazyLock<usize> = LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));
    if threads == 0 { *CORES } else { threads }
}

struct Run<'a, 'f, Job, Scratch, Out> {
    jobs: Mutex<Jobs<'a, Job>>,
    queue: Mutex<Queue<Out>>,
    changed: Condvar,
    work: &'a Work<'a, Job, Scratch, Out>,
    fold: Mutex<(&'a mut Fold<'f, Scratch, Out>, Scratch)>,
}

struct Jobs<'a, Job> {
    source: &'a mut (dyn Iterator<Item = Job> + Send),
    taken: usize,
    threads: usize,
    started: usize,
}

struct Queue<Out> {
    /// One for each job from `first_job` on.
    slots: VecDeque<Slot<Out>>,
    first_job: usize,
    waiting: usize,
    most_waiting: usize,
    is_folding: bool,
    /// Set when the run ends early.
    outcome: Option<Result<()>>,
}

struct Slot<Out> {
    results: VecDeque<Out>,
    end: Option<Result<()>>,
}

impl<Job, Scratch: Default + Send, Out: Send> Run<'_, '_, Job, Scratch, Out> {
    fn worker<'scope>(&'scope self, scope: &'scope Scope<'scope, '_>) {
        let mut scratch = Scratch::default();
        while lock(&self.queue).outcome.is_none() {
            let mut jobs = lock(&self.jobs);
            let Some(job) = contain_panic(|| Ok(jobs.source.next())).transpose() else { return };
            let index = jobs.taken;
            jobs.taken += 1;
            lock(&self.queue).slots.push_back(Slot { results: VecDeque::new(), end: None });
            if jobs.source.size_hint().1 != Some(0) && jobs.started < or_all_cores(jobs.threads) {
                jobs.started += 1;
                lock(&self.queue).most_waiting = jobs.started * 2;
                // If the system has no thread to give, those that run do all the work.
                let _ = std::thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, || self.worker(scope));
            }
            drop(jobs);
            let end = contain_panic(|| (self.work)(job?, &mut scratch, &mut |result| self.deliver(index, result)));
            let mut queue = lock(&self.queue);
            let position = index - queue.first_job;
            queue.slots[position].end = Some(end);
            drop(self.drain(queue));
        }
    }

    /// Queues a result, then waits while too many are queued, unless only this job can move the queue on.
    fn deliver(&self, index: usize, result: Out) -> Result<()> {
        let mut queue = lock(&self.queue);
        let position = index - queue.first_job;
        queue.slots[position].results.push_back(result);
        queue.waiting += 1;
        loop {
            queue = self.drain(queue);
            if queue.outcome.is_some() {
                return Err(Error::new(ErrorKind::Timeout, "the run has ended"));
            }
            if queue.waiting <= queue.most_waiting || (index == queue.first_job && !queue.is_folding) {
                return Ok(());
            }
            queue = self.changed.wait(queue).unwrap_or_else(PoisonError::into_inner);
        }
    }

    /// Folds all that is ready, unless another worker is at it.
    fn drain<'q>(&'q self, mut queue: MutexGuard<'q, Queue<Out>>) -> MutexGuard<'q, Queue<Out>> {
        while !queue.is_folding && queue.outcome.is_none() {
            let Some(slot) = queue.slots.front_mut() else { break };
            if let Some(result) = slot.results.pop_front() {
                queue.is_folding = true;
                drop(queue);
                let flow = contain_panic(|| {
                    let (fold, scratch) = &mut *lock(&self.fold);
                    fold(result, scratch)
                });
                queue = lock(&self.queue);
                (queue.is_folding, queue.waiting) = (false, queue.waiting - 1);
                if flow != Ok(ControlFlow::Continue(())) {
                    queue.outcome = Some(flow.map(drop));
                }
            } else {
                match slot.end.take() {
                    None => break,
                    Some(Err(error)) => queue.outcome = Some(Err(error)),
                    Some(Ok(())) => {
                        queue.slots.pop_front();
                        queue.first_job += 1;
                    }
                }
            }
            self.changed.notify_all();
        }
        queue
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn run(threads: usize, failing_job: u32, last_wanted: u32) -> (Vec<u32>, Result<()>) {
        let mut seen = Vec::new();
        let outcome = in_order(
            threads,
            0..200,
            &|job, _: &mut (), deliver| {
                assert!(job != failing_job, "planted");
                (0..job % 7).try_for_each(|_| deliver(job))
            },
            &mut |job, _| {
                seen.push(job);
                Ok(if job == last_wanted { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
            },
        );
        (seen, outcome)
    }

    #[test]
    fn any_number_of_threads_gives_the_outcome_of_a_plain_loop() {
        for (failing_job, last_wanted) in [(999, 999), (150, 999), (52, 51)] {
            let expected = run(1, failing_job, last_wanted);
            assert_eq!(expected.1.is_err(), failing_job < last_wanted);
            for threads in [2, 5] {
                assert_eq!(run(threads, failing_job, last_wanted), expected);
            }
        }
    }
}
