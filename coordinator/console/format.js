// How figures are written.

export function count(number) {
  return number.toLocaleString('en');
}

export function plural(number, noun) {
  return `${count(number)} ${noun}${number === 1 ? '' : 's'}`;
}

export function dollars(amount) {
  if (amount === null) return 'unknown';
  return `$${amount.toFixed(amount > 0 && amount < 0.1 ? 4 : 2)}`;
}

export function duration(ms) {
  if (ms < 1000) return `${Math.round(ms)} ms`;
  if (ms < 120000) return `${(ms / 1000).toFixed(ms < 10000 ? 1 : 0)} s`;
  if (ms < 7200000) return `${Math.round(ms / 60000)} min`;
  return ms < 172800000 ? `${Math.round(ms / 3600000)} h` : `${Math.round(ms / 86400000)} days`;
}

export function ago(time) {
  const ms = Date.now() - Date.parse(time);
  return ms < 60000 ? 'just now' : `${duration(ms)} ago`;
}

export function clock(time) {
  return new Date(time).toLocaleTimeString([], {hourCycle: 'h23'});
}

export function isActive(job) {
  return job.state === 'PENDING' || job.state === 'RUNNING';
}
