// The bandwidth timeline: a lane for each connection, with zoom and pan.
import { byId, element, fill, hideTip, showTip, span } from './dom.js';
import { drawLane, drawRuler, ticksPerBar } from './lane_chart.js';
import { isLost, packetsBetween } from './match.js';
import { counted, sizeText } from './text.js';

const fewestTicksShown = 8;

/**
 * Shows `length` ticks from `from`, or as near as the match allows.
 * @param {App} app
 * @param {number} from
 * @param {number} length
 */
function showTicks({ match, update }, from, length) {
    const shown = Math.min(Math.max(length, fewestTicksShown), match.last + 1 - match.first);
    const start = Math.max(match.first, Math.min(from, match.last + 1 - shown));
    update({ from: start, to: start + shown });
}

/**
 * @param {App} app
 * @param {number} factor Below 1 to zoom in.
 * @param {number} [pivot] The tick that stays where it is.
 */
export function zoom(app, factor, pivot = app.view.tick + 0.5) {
    const { from, to } = app.view;
    const length = Math.max((to - from) * factor, fewestTicksShown);
    showTicks(app, pivot - ((pivot - from) * length) / (to - from), length);
}

/**
 * @param {Packet[]} packets
 * @param {boolean} down
 */
function bytesIn(packets, down) {
    return packets.reduce((sum, packet) => sum + (packet.down === down ? packet.bytes : 0), 0);
}

/**
 * @param {App} app
 * @param {Lane} lane
 * @param {HTMLElement} canvas
 */
function listenToLane(app, lane, canvas) {
    const { view } = app;
    /** @type {{x: number, from: number, moved: boolean} | undefined} */
    let drag;
    /** @param {number} pixels */
    const ticksIn = (pixels) => (pixels / canvas.clientWidth) * (view.to - view.from);
    /** @param {MouseEvent} event */
    const tickAt = (event) => view.from + ticksIn(event.clientX - canvas.getBoundingClientRect().left);

    canvas.addEventListener('pointerdown', (event) => {
        drag = { x: event.clientX, from: view.from, moved: false };
        canvas.setPointerCapture(event.pointerId);
    });
    canvas.addEventListener('pointerup', (event) => {
        if (drag && !drag.moved) app.update({ lane, tick: Math.floor(tickAt(event)) });
        drag = undefined;
    });
    canvas.addEventListener('pointermove', (event) => {
        if (drag) {
            drag.moved ||= Math.abs(event.clientX - drag.x) > 3;
            if (drag.moved) showTicks(app, drag.from - ticksIn(event.clientX - drag.x), view.to - view.from);
            hideTip();
            return;
        }
        const step = ticksPerBar(view, canvas.clientWidth);
        const tick = Math.floor(tickAt(event) / step) * step;
        const packets = packetsBetween(lane, tick, tick + step);
        showTip(event, [
            step === 1 ? `Tick ${tick}` : `Ticks ${tick} to ${tick + step - 1}`,
            `${sizeText(bytesIn(packets, true))} to ${lane.name}, ${sizeText(bytesIn(packets, false))} to the server`,
            `${counted(packets.length, 'packet')}, ${packets.filter(isLost).length} lost`,
        ]);
    });
    canvas.addEventListener('pointerleave', hideTip);
    canvas.addEventListener(
        'wheel',
        (event) => {
            event.preventDefault();
            zoom(app, Math.exp(Math.sign(event.deltaY) * 0.25), tickAt(event));
        },
        { passive: false },
    );
}

/** @param {App} app */
export function setUpTimeline(app) {
    fill(
        'lanes',
        app.match.lanes.map((lane) => {
            const label = element('button', 'lane-label');
            const canvas = element('canvas', '');
            label.addEventListener('click', () => app.update({ lane }));
            listenToLane(app, lane, canvas);
            return element('div', 'lane', label, canvas);
        }),
    );
    byId('lanes').addEventListener('scroll', () => renderTimeline(app));
    addEventListener('resize', () => renderTimeline(app));
    byId('zoom-in').addEventListener('click', () => zoom(app, 0.5));
    byId('zoom-out').addEventListener('click', () => zoom(app, 2));
    byId('zoom-fit').addEventListener('click', () => showTicks(app, 0, Infinity));
}

/**
 * @param {App} app
 * @param {Lane} lane
 * @param {Element} row
 */
function renderLane({ match, view }, lane, row) {
    const packets = packetsBetween(lane, view.from, view.to);
    const ticks = Math.ceil(view.to) - Math.floor(view.from);
    /** @param {boolean} down */
    const rate = (down) =>
        `${sizeText((bytesIn(packets, down) / ticks) * (match.rate || 1))}/${match.rate ? 's' : 'tick'}`;
    const losses = packets.filter(isLost).length;
    row.children[0].replaceChildren(
        element('div', '', span('name', lane.name), span('faint', ` conn ${lane.conn}`)),
        element('div', 'figures', span('down', `↓ ${rate(true)}`), span('up', `↑ ${rate(false)}`)),
        element('div', `figures losses ${losses > 0 ? 'lost' : 'faint'}`, `${losses} of ${packets.length} lost`),
    );
    drawLane(/** @type {HTMLCanvasElement} */ (row.children[1]), view, packets);
}

/** @param {App} app */
export function renderTimeline(app) {
    const { match, view } = app;
    const frame = byId('lanes').getBoundingClientRect();
    const rows = [...byId('lanes').children];
    const inSight = rows
        .map((row) => row.getBoundingClientRect())
        .map((box) => box.bottom > frame.top && box.top < frame.bottom);
    rows.forEach((row, index) => {
        row.classList.toggle('selected', match.lanes[index] === view.lane);
        if (inSight[index]) renderLane(app, match.lanes[index], row);
    });
    drawRuler(/** @type {HTMLCanvasElement} */ (byId('ruler')), view);
    fill('range', [`ticks ${Math.floor(view.from)} to ${Math.ceil(view.to) - 1}`]);
}
