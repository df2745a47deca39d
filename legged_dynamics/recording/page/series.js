// The page's numbers, cut to a span of time.
'use strict';

const {estimates, measures, sections, soles} =
  JSON.parse(document.getElementById('plots').textContent);

const GAP = 0.25;  // s: no line is drawn across a longer silence
const MOST_BUCKETS = 1500;  // in one line; more would not show

function decode(text) {
  const letters = atob(text), bytes = new Uint8Array(letters.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = letters.charCodeAt(i);
  return new Float32Array(bytes.buffer);
}

// Each bucket's time and its least, greatest and first value, and the step that counts as a gap.
function makeColumn(time, [least, greatest = least, first = least]) {
  const steps = time.slice(1).map((t, i) => t - time[i]).sort();
  return {time, least, greatest, first, gap: Math.max(GAP, 3 * (steps[steps.length >> 1] ?? 0))};
}

const columns = new Map(), times = decode(estimates.time[0]), wholeSpan = [0, times.at(-1) || 1];
for (const [name, texts] of Object.entries(estimates)) {
  columns.set(name, makeColumn(times, texts.map(decode)));
}
// Each measure has its own pace, so there a missing value is no gap.
for (const [name, texts] of Object.entries(measures)) {
  const arrays = texts.map(decode);
  const known = array => array.filter((_, i) => !Number.isNaN(arrays[0][i]));
  columns.set(name, makeColumn(known(decode(measures.time[0])), arrays.map(known)));
}

// The buckets in a span, and one more at each end.
function within({time}, [start, end]) {
  const from = time.findLastIndex(t => t <= start), to = time.findIndex(t => t >= end);
  return [Math.max(from, 0), to < 0 ? time.length : to + 1];
}

function breaksAfter({time, gap}, i) {
  return time[i + 1] - time[i] > gap;
}

// A line through the least and the greatest value of each group of buckets.
function line(column, span) {
  const {time, least, greatest} = column, [from, to] = within(column, span);
  const size = Math.ceil((to - from) / MOST_BUCKETS), x = [], y = [];
  for (let i = from; i < to;) {
    let low = i, high = i;
    const end = Math.min(i + size, to);
    do {
      if (least[i] < least[low] || Number.isNaN(least[low])) low = i;
      if (greatest[i] > greatest[high] || Number.isNaN(greatest[high])) high = i;
    } while (++i < end && !breaksAfter(column, i - 1));
    const points = [[time[low], least[low]], [time[high], greatest[high]]];
    const falling = low > high || (low === high && greatest[i] < greatest[high]);
    if (falling) points.reverse();
    if (breaksAfter(column, i - 1)) points.push([time[i - 1], NaN]);
    for (const [t, value] of points) {
      x.push(t);
      y.push(value);
    }
  }
  return {x, y};
}

// The first and last bucket of each stretch in which a value is 1.
function stretches(column, values, span) {
  const [from, to] = within(column, span), found = [];
  for (let i = from; i < to; i++) {
    if (values[i] !== 1) continue;
    const start = i;
    while (i + 1 < to && values[i + 1] === 1 && !breaksAfter(column, i)) i++;
    found.push([start, i]);
  }
  return found;
}

// A point's path over the ground.
function path(name, span) {
  const along = columns.get(`${name}.x`), across = columns.get(`${name}.y`);
  const [from, to] = within(along, span), x = [], y = [];
  for (let i = from; i < to; i++) {
    x.push(along.first[i]);
    y.push(across.first[i]);
    if (breaksAfter(along, i)) {
      x.push(NaN);
      y.push(NaN);
    }
  }
  return {x, y};
}

// Where a foot stood, in the middle of each stance.
function footholds(foot, span) {
  const contact = columns.get(`contact.${foot}`);
  const [x, y, yaw] = ['x', 'y', 'yaw'].map(axis => columns.get(`foot.${foot}.${axis}`)?.first);
  return stretches(contact, contact.first, span)
    .map(([start, end]) => (start + end) >> 1)
    .map(i => ({x: x[i], y: y[i], yaw: yaw?.[i]}));
}
