// What running processes use, as Linux tells it in /proc.
import { readFileSync, readdirSync, readlinkSync } from 'node:fs';

const MS_PER_TICK = 10; // /proc counts in hundredths of a second, whatever the kernel's own rate

/** User and system time so far, in milliseconds, with that of threads that have ended. */
export function cpuTime(pids) {
  const ticks = pids.map((pid) => {
    const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ').at(-1).split(' ');
    return Number(fields[11]) + Number(fields[12]);
  });
  return ticks.reduce((sum, each) => sum + each) * MS_PER_TICK;
}

/** Resident memory, in KB. */
export function residentSize(pid) {
  return Number(/^Rss:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/smaps_rollup`, 'utf8'))[1]);
}

/** What each open descriptor leads to. The process must not be closing any. */
export function openFiles(pid) {
  return readdirSync(`/proc/${pid}/fd`).map((fd) => readlinkSync(`/proc/${pid}/fd/${fd}`));
}
