// A page that changes under the pointer and the keyboard must not misdirect either.

/** The first click of a double click may bring another button under the pointer, or turn this one into its opposite. */
export function ignoreSecondClicks(): void {
  const ignore = (event: MouseEvent): void => {
    const control = (event.target as Element).closest(':is(button, label, input[type=checkbox]):not(.pager *)');
    if (event.detail < 2 || !control) return;
    event.preventDefault();
    event.stopPropagation();
  };
  addEventListener('click', ignore, { capture: true });
}

/** When the focused control is taken away, the focus goes to the nearest dialog or card that is left. */
export function keepFocusNearby(): void {
  let around: EventTarget[] = [];
  addEventListener('focusin', (event) => {
    around = event.composedPath();
  });
  new MutationObserver(() => {
    if (document.activeElement !== document.body || (around[0] as Node | undefined)?.isConnected !== false) return;
    const isLeft = (each: EventTarget): each is HTMLElement =>
      each instanceof HTMLElement && each.isConnected && each.matches('dialog, section, main');
    const nearest = around.find(isLeft) ?? document.querySelector<HTMLElement>('dialog[open], main');
    nearest?.setAttribute('tabindex', '-1');
    nearest?.focus({ preventScroll: true });
  }).observe(document.body, { childList: true, subtree: true });
}
