//! What sessions share: worker threads, the count of allocations, and the switches for testing.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::thread::JoinHandle;

use rayon::{ThreadPool, ThreadPoolBuilder};

use super::simd::Simd;
use crate::error::{Error, Kind, Result};
use crate::memory;

const STACK_BYTES: usize = 2 << 20;

/// Choices that change how an image is made, but none of its bits. Only `oldest_ptx` changes the last ones of an ensemble.
#[derive(Clone, Copy, Debug)]
pub struct Tuning {
    /// Worker threads.
    pub threads: usize,
    /// The widest vector instructions to use.
    pub simd: Simd,
    /// Whether to load the kernels for compute capability 7.5 on any GPU.
    pub oldest_ptx: bool,
    /// Whether to sum with the general kernel alone.
    pub general_sum: bool,
}

impl Tuning {
    /// The defaults, unless `TUI_THREADS`, `TUI_SIMD`, `TUI_PTX` or `TUI_SUM` says otherwise.
    pub fn from_environment() -> Self {
        let read = |name: &str| std::env::var(name).unwrap_or_default();
        let cores = || std::thread::available_parallelism().map_or(1, usize::from);
        Self {
            threads: read("TUI_THREADS")
                .parse()
                .ok()
                .filter(|threads| (1..=1024).contains(threads))
                .unwrap_or_else(cores),
            simd: match read("TUI_SIMD").as_str() {
                "portable" => Simd::Portable,
                "avx2" => Simd::Avx2,
                _ => Simd::Avx512,
            },
            oldest_ptx: read("TUI_PTX") == "75",
            general_sum: read("TUI_SUM") == "general",
        }
    }
}

/// A thread pool whose threads have ended by the time it is dropped, so that the host may unload us.
pub struct Workers {
    pool: Option<ThreadPool>,
    threads: Vec<JoinHandle<()>>,
}

impl Workers {
    pub fn start(count: usize) -> Result<Self> {
        memory::expect_room(
            &format!("stacks for {count} threads, which TUI_THREADS can make fewer"),
            count * STACK_BYTES,
        )?;
        let mut workers = Self { pool: None, threads: Vec::new() };
        let builder = ThreadPoolBuilder::new().num_threads(count).spawn_handler(|worker| {
            let thread = std::thread::Builder::new().name("tui-worker".into()).stack_size(STACK_BYTES);
            workers.threads.push(thread.spawn(|| worker.run())?);
            Ok(())
        });
        let refused = |cause| {
            Error::new(
                Kind::TooLarge,
                format!("The host cannot start {count} threads: {cause}. Set TUI_THREADS lower."),
            )
        };
        workers.pool = Some(builder.build().map_err(refused)?);
        // Each thread takes memory as it starts, which later checks must see.
        workers.pool().broadcast(|_| ());
        Ok(workers)
    }

    pub fn pool(&self) -> &ThreadPool {
        self.pool.as_ref().expect("the pool lives until the drop")
    }
}

impl Drop for Workers {
    fn drop(&mut self) {
        self.pool = None;
        for thread in self.threads.drain(..) {
            // A worker's panic has already reached the caller of the work.
            let _ = thread.join();
        }
    }
}

/// What a back end is lent.
#[derive(Clone)]
pub struct Resources {
    pub tuning: Tuning,
    pub workers: Arc<Workers>,
    pub allocations: Arc<AtomicU64>,
}

impl Resources {
    pub fn count_allocation(&self) {
        self.allocations.fetch_add(1, Ordering::Relaxed);
    }
}

/// Lends the same resources to several sessions. The threads live for as long as one of those holds them.
#[derive(Clone, Default)]
pub struct SharedResources {
    /// `None` to read the environment at each loan.
    tuning: Option<Tuning>,
    workers: Arc<Mutex<Weak<Workers>>>,
    allocations: Arc<AtomicU64>,
}

impl SharedResources {
    pub fn with_tuning(tuning: Tuning) -> Self {
        Self { tuning: Some(tuning), ..Self::default() }
    }

    pub fn lend(&self) -> Result<Resources> {
        let tuning = self.tuning.unwrap_or_else(Tuning::from_environment);
        let mut latest = self.workers.lock().unwrap_or_else(PoisonError::into_inner);
        let workers = match latest.upgrade().filter(|workers| workers.pool().current_num_threads() == tuning.threads) {
            Some(workers) => workers,
            None => Arc::new(Workers::start(tuning.threads)?),
        };
        *latest = Arc::downgrade(&workers);
        Ok(Resources { tuning, workers, allocations: self.allocations.clone() })
    }

    /// The buffers that the back ends have allocated.
    pub fn allocations(&self) -> u64 {
        self.allocations.load(Ordering::Relaxed)
    }
}
