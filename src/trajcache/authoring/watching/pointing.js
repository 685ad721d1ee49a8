// Lets a person pick an element. Until stop(), the mouse's buttons do not reach the page.
() => {
  const listening = new AbortController();
  const options = { capture: true, signal: listening.signal };
  const picker = { element: null, selection: '', stop };
  let highlight = null;
  let pending = 0;

  function pick(target) {
    const selection = getSelection();
    picker.selection = selection.toString().trim();
    const around = picker.selection && selection.getRangeAt(0).commonAncestorContainer;
    picker.element = around ? (around.nodeType === 1 ? around : around.parentElement) : target;
  }

  function stop() {
    listening.abort();
    highlight?.cancel();
  }

  addEventListener(
    'pointermove',
    event => {
      highlight?.cancel();
      // An animation shows the choice and leaves the document as it is.
      const look = { outline: '2px solid #d6336c', outlineOffset: '-2px' };
      highlight = event.composedPath()[0].animate?.([look, look], { fill: 'forwards' });
    },
    options,
  );

  for (const type of ['pointerdown', 'mousedown', 'pointerup', 'mouseup', 'click', 'dblclick']) {
    addEventListener(
      type,
      event => {
        event.stopImmediatePropagation();
        const target = event.composedPath()[0];
        // Elsewhere the button going down is left alone, so that a drag can select text.
        if (type === 'click' || target.closest?.('select')) event.preventDefault();
        if (type === 'pointerdown') clearTimeout(pending);
        // A disabled control gets pointer events, but no click.
        if (type !== 'pointerup') return;
        // A second click may yet select a word.
        pending = setTimeout(pick, 400, target);
      },
      options,
    );
  }

  getSelection()?.removeAllRanges();
  return picker;
};
