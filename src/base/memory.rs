//! How much memory this process may really have, and how much it has taken.

use std::sync::LazyLock;

use sysinfo::{MemoryRefreshKind, Process, ProcessRefreshKind, ProcessesToUpdate, System};

/// The stack of a worker thread.
pub const THREAD_STACK: usize = 8 << 20;

/// What is assumed of a system that does not tell its memory.
const UNKNOWN_PHYSICAL: u64 = 8_000_000_000;

/// In bytes.
#[derive(Clone, Copy, Default)]
struct Usage {
    resident: u64,
    address_space: u64,
}

/// What the process had taken, and what was left for it, when it first asked.
struct Headroom {
    taken: Usage,
    left: Usage,
}

static HEADROOM: LazyLock<Headroom> = LazyLock::new(|| {
    let mut system = System::new().ok();
    let physical = system
        .as_mut()
        .and_then(available_physical)
        .unwrap_or(UNKNOWN_PHYSICAL);
    let process = system.as_mut().and_then(own_process);
    // A control group's own figure for what is free counts the file cache as taken.
    let group = process.and_then(Process::cgroup_limits);
    let in_group = group.map_or(u64::MAX, |group| {
        group.total_memory.saturating_sub(group.rss)
    });
    let taken = process.map(Usage::of).unwrap_or_default();
    let address_space = address_space_limit()
        .unwrap_or(u64::MAX)
        .saturating_sub(taken.address_space);
    Headroom {
        taken,
        left: Usage {
            resident: physical.min(in_group),
            address_space,
        },
    }
});

impl Usage {
    fn of(process: &Process) -> Self {
        Self {
            resident: process.memory(),
            address_space: process.virtual_memory(),
        }
    }
}

fn available_physical(system: &mut System) -> Option<u64> {
    system.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());
    Some(system.available_memory()).filter(|&bytes| bytes > 0)
}

fn own_process(system: &mut System) -> Option<&Process> {
    let id = sysinfo::get_current_pid().ok()?;
    let wanted = ProcessRefreshKind::nothing().without_tasks().with_memory();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[id]), false, wanted);
    system.process(id)
}

/// The lower of `ulimit -v` and `ulimit -d`, if there is either.
#[cfg(target_os = "linux")]
fn address_space_limit() -> Option<u64> {
    let limits =
        [rlimit::Resource::AS, rlimit::Resource::DATA].map(|resource| resource.get_soft().ok());
    limits
        .into_iter()
        .flatten()
        .filter(|&limit| limit != rlimit::INFINITY)
        .min()
}

#[cfg(not(target_os = "linux"))]
fn address_space_limit() -> Option<u64> {
    None
}

/// The bytes that all budgets together may lease. The other quarter is for stacks, networks and reports.
pub fn allowance() -> u64 {
    HEADROOM.left.resident.min(HEADROOM.left.address_space) / 4 * 3
}

/// The most worker threads whose stacks fit in a sixteenth of the address space.
pub fn most_threads() -> usize {
    address_space_limit().map_or(usize::MAX, |limit| {
        (limit / 16 / THREAD_STACK as u64).max(1) as usize
    })
}

/// Whether the process has grown by more than `bytes` since [`allowance`] was first asked for, or is about to
/// meet a limit of the system. This notices the memory that no budget counts.
pub fn is_exhausted(bytes: u64) -> bool {
    let Headroom { taken, left } = *HEADROOM;
    let mut system = System::new().ok();
    let Some(now) = system.as_mut().and_then(own_process).map(Usage::of) else {
        return false;
    };
    now.resident.saturating_sub(taken.resident) > bytes.min(left.resident / 16 * 15)
        || now.address_space.saturating_sub(taken.address_space) > left.address_space / 16 * 15
}

/// Keeps glibc's arenas within a sixteenth of a limited address space. Left alone, it reserves 64 MiB for
/// each thread, and maps every allocation by itself once that fails. Call this before any thread starts.
pub fn limit_arenas() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    if let Some(limit) = address_space_limit() {
        const ARENA_BYTES: u64 = 64 << 20;
        let arenas = 1 + limit / 16 / ARENA_BYTES;
        // SAFETY: `mallopt` takes two integers, and only sets a parameter of the allocator.
        unsafe {
            libc::mallopt(
                libc::M_ARENA_MAX,
                arenas.try_into().unwrap_or(libc::c_int::MAX),
            )
        };
    }
}
