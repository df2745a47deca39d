// Uses the report as a reader would, and leaves what it saw in the body's `data-seen`.
(() => {
  const seen = {errors: [], requests: []};
  addEventListener('error', event => seen.errors.push(event.message));
  addEventListener('unhandledrejection', event => seen.errors.push(String(event.reason)));
  addEventListener('securitypolicyviolation', event => seen.requests.push(event.blockedURI));

  const all = selector => [...document.querySelectorAll(selector)];
  const texts = selector => all(selector).map(element => element.textContent);
  const drawn = () => new Promise(resolve => {
    const look = () => document.body.getAttribute('aria-busy') === 'false' ? resolve() : again();
    const again = () => setTimeout(look, 100);
    again();
  });
  const spans = () => {
    const ranges = all('figure:not(.top) .plot').map(plot => plot.layout.xaxis.range);
    return [...new Set(ranges.map(JSON.stringify))].map(text => JSON.parse(text));
  };

  function drag(area, from, to) {
    const box = area.getBoundingClientRect();
    const send = (target, type, share) => target.dispatchEvent(new MouseEvent(type, {
      bubbles: true, buttons: 1, clientX: box.x + share * box.width, clientY: box.y + 20,
    }));
    send(area, 'mousedown', from);
    send(document, 'mousemove', to);
    send(document, 'mouseup', to);
  }

  addEventListener('load', async () => {
    await drawn();
    Object.assign(seen, {
      heading: texts('h1')[0],
      sections: all('section').map(section => section.id),
      headlines: texts('.headline'),
      titles: texts('figcaption b'),
      legends: texts('.legendtext'),
      empty: all('figure')
        .filter(figure => !figure.querySelector('.cartesianlayer .trace path:is([d*="L"], [d*="H"])'))
        .map(figure => figure.textContent),
    });
    drag(all('.lines .nsewdrag')[0], 0.3, 0.6);
    await drawn();
    seen.zoomed = spans();
    document.getElementById('whole').click();
    await drawn();
    seen.reset = spans();
    document.body.dataset.seen = JSON.stringify(seen);
  });
})();
