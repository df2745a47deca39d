// Draws the charts with Plotly, and keeps them all on one span of time.
'use strict';

const CONFIG = {displayModeBar: false, responsive: true, doubleClick: false, showTips: false};
const AXIS = {gridcolor: '#eef1f4', zerolinecolor: '#dfe4ea', automargin: true};

// Plotly reads tags and templates in its labels.
const asText = name => name.replace(/[&<>%]/g, letter => `&#${letter.charCodeAt(0)};`);

function lines(chart, traces, span, layout) {
  layout.shapes = Object.entries(chart.levels).map(([text, y]) => ({
    type: 'line', xref: 'paper', x0: 0, x1: 1, y0: y, y1: y,
    line: {color: '#5d6b7a', width: 1, dash: 'dash'},
    label: {text, textposition: 'start', yanchor: 'bottom', font: {size: 11}},
  }));
  layout.yaxis.hoverformat = '.4~g';
  return traces.map(({label, column, colour}) => ({
    ...line(columns.get(column), span),
    name: asText(label), mode: 'lines', line: {color: colour, width: 1.2, simplify: false},
  }));
}

// A bar is pale where the foot was down for only a part of a bucket.
function gait(chart, traces, span, layout) {
  Object.assign(layout, {barmode: 'overlay', hovermode: 'closest'});
  layout.yaxis.visible = false;
  layout.yaxis.range = [traces.length - 0.5, -0.5];
  return traces.flatMap(({label, column, colour}, row) => {
    const contact = columns.get(column), {time} = contact;
    const end = i => time[i + 1 < time.length && !breaksAfter(contact, i) ? i + 1 : i];
    return [contact.greatest, contact.least].map((values, solid) => {
      const bars = stretches(contact, values, span);
      return {
        type: 'bar', orientation: 'h', width: 0.7, opacity: solid ? 1 : 0.4,
        base: bars.map(([first]) => time[first]), y: bars.map(() => row),
        x: bars.map(([first, last]) => end(last) - time[first]),
        marker: {color: colour, line: {width: 0}}, name: asText(label),
        legendgroup: row, showlegend: !!solid, hovertemplate: 'down at %{base:.3f} s',
      };
    });
  });
}

function fromAbove(chart, traces, span, layout) {
  layout.xaxis = {...AXIS, title: {text: 'x', standoff: 2}};
  layout.yaxis = {...AXIS, title: {text: 'y', standoff: 2}, scaleanchor: 'x'};
  Object.assign(layout, {hovermode: 'closest', showlegend: true});
  return traces.map(({label, column, colour}) => {
    const trace = {name: asText(label), mode: 'lines', line: {color: colour, width: 1.2}};
    if (!column.startsWith('contact.')) {
      trace.line.width = column === 'com.x' ? 2 : 0.6;
      return {...trace, ...path(column.slice(0, -2), span)};
    }
    const steps = footholds(label, span);
    if (!Object.hasOwn(soles, label)) {
      const marker = {color: colour, size: steps.length > 200 ? 4 : 8};
      return {...trace, mode: 'markers', marker, x: steps.map(s => s.x), y: steps.map(s => s.y)};
    }
    const [length, width] = soles[label];
    const corners = [[1, 1], [1, -1], [-1, -1], [-1, 1], [1, 1], [NaN, NaN]];
    const points = steps.flatMap(({x, y, yaw}) => corners.map(([ahead, left]) => [
      x + (ahead * length * Math.cos(yaw) - left * width * Math.sin(yaw)) / 2,
      y + (ahead * length * Math.sin(yaw) + left * width * Math.cos(yaw)) / 2,
    ]));
    return {...trace, x: points.map(point => point[0]), y: points.map(point => point[1])};
  });
}

const KINDS = {lines, gait, top: fromAbove};
const plots = [...document.querySelectorAll('.plot')];
const outdated = new Set(plots), inView = new Set();
let span = wholeSpan;

function draw(plot) {
  const chart = sections[plot.dataset.section][plot.dataset.index], drawn = !!plot.data;
  const traces = chart.traces.filter(trace => columns.has(trace.column));
  const layout = {
    font: {family: getComputedStyle(plot).fontFamily, size: 11, color: '#5d6b7a'},
    margin: {l: 48, r: 10, t: 22, b: 22}, hovermode: 'x unified',
    showlegend: traces.length > 1 || plot.dataset.section === 'torques',
    legend: {orientation: 'h', x: 1, xanchor: 'right', y: 1, yanchor: 'bottom', uirevision: 1},
    xaxis: {...AXIS, range: [...span], ticksuffix: ' s', hoverformat: '.3f', zeroline: false},
    yaxis: {...AXIS, fixedrange: true},
  };
  if (chart.kind === 'gait') plot.style.height = `${50 + 16 * traces.length}px`;
  Plotly.react(plot, KINDS[chart.kind](chart, traces, span, layout), layout, CONFIG);
  outdated.delete(plot);
  if (drawn) return;
  plot.on('plotly_doubleclick', () => zoom(wholeSpan));
  plot.on('plotly_relayout', change => {
    if (chart.kind !== 'top' && 'xaxis.range[0]' in change) zoom([...plot.layout.xaxis.range]);
  });
}

// One chart at a time and those in view first, so that the page answers at once.
let timer;
function drawNext() {
  clearTimeout(timer);
  const waiting = plots.filter(plot => outdated.has(plot));
  const next = waiting.find(plot => inView.has(plot)) ?? waiting[0];
  document.body.setAttribute('aria-busy', !!next);
  if (!next) return;
  draw(next);
  timer = setTimeout(drawNext);
}

function zoom(to) {
  span = to;
  document.getElementById('span').value = `${span[0].toFixed(2)} to ${span[1].toFixed(2)} s`;
  document.getElementById('whole').disabled = span === wholeSpan;
  plots.forEach(plot => outdated.add(plot));
  setTimeout(drawNext);
}

const watcher = new IntersectionObserver(entries => {
  for (const {target, isIntersecting} of entries) inView[isIntersecting ? 'add' : 'delete'](target);
});
plots.forEach(plot => watcher.observe(plot));
document.getElementById('whole').onclick = () => zoom(wholeSpan);
for (const button of document.querySelectorAll('[data-time]')) {
  button.onclick = () => {
    const time = Number(button.dataset.time), half = Math.max(0.5, wholeSpan[1] / 200);
    zoom([time - half, time + half]);
    document.getElementById('torques').scrollIntoView();
  };
}
zoom(wholeSpan);
