// A click on a card that has just appeared or moved was meant for whatever was there before.

const GUARD_MS = 600;

/** For when the page brings a card under the pointer without moving it: by scrolling, or by closing what lay over it. */
export const uncover = () => document.dispatchEvent(new Event("uncovered"));

/** `anchor` is the element whose place matters. `changed()` is called when `armed` changes. */
export function guard(anchor, changed) {
  let place, timer;
  const state = { armed: false, disarm, moved };

  function disarm() {
    state.armed = false;
    changed();
    clearTimeout(timer);
    timer = setTimeout(() => {
      if (!anchor.isConnected || moved()) return;
      state.armed = true;
      changed();
    }, GUARD_MS);
  }

  /** Disarms if it has. The user's own scrolling does not count. */
  function moved() {
    const box = anchor.getBoundingClientRect();
    const now = box.width ? [box.left + scrollX, box.top + scrollY, box.width] : [0, 0, 0];
    if (place?.every((value, index) => Math.abs(value - now[index]) < 2)) return false;
    place = now;
    disarm();
    return true;
  }

  return state;
}
