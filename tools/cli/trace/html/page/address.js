// Keeps the view in the page's address, so that a reload, a copied link and the browser's Back all lead to the same spot.
import { placeOf, viewAt } from './view.js';

/** Browsers refuse to rewrite the address much more often than this. */
const addressIntervalMs = 350;

/** @param {App} app */
function addressOf({ match, view }) {
    const parts = Object.values(placeOf(match, view)).filter(Boolean);
    return `#${parts.join('&')}`;
}

/**
 * The view that the address names. What it leaves out, or gets wrong, is as the page starts.
 * @param {Match} match
 */
export function viewInAddress(match) {
    return viewAt(match, location.hash.slice(1));
}

/**
 * Returns the function to call after each change of the view. Changes in a row with the same gesture, such as the
 * letters of a word or the steps of a drag, make one step in the history, and `quiet` ones make none.
 * @param {App} app
 * @returns {(gesture: string | undefined) => void}
 */
export function keepAddress(app) {
    /** @type {string | undefined} */
    let lastGesture;
    let waiting = '';
    let isResting = false;
    const flush = () => {
        if (waiting) history.replaceState(null, '', waiting);
        waiting = '';
    };
    const rewrite = () => {
        isResting = waiting !== '';
        if (isResting) setTimeout(rewrite, addressIntervalMs);
        flush();
    };
    addEventListener('popstate', () => {
        [waiting, lastGesture] = ['', undefined];
        app.update(viewInAddress(app.match), 'history');
    });
    return (gesture) => {
        const address = addressOf(app);
        if (gesture === 'history' || app.match.traces.length === 0 || address === (waiting || location.hash)) return;
        if (gesture === 'quiet' || (gesture !== undefined && gesture === lastGesture)) {
            waiting = address;
            if (!isResting) rewrite();
            return;
        }
        flush();
        history.pushState(null, '', address);
        lastGesture = gesture;
    };
}
