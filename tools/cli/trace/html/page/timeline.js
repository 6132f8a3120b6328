// The bandwidth timeline: a lane for each connection, with zoom and pan.
import { gapAt } from './coverage.js';
import { byId, element, fill, hideTip, makeTabStop, showTip, span } from './dom.js';
import { drawLane, drawRuler, ticksPerBar } from './lane_chart.js';
import { isLost, packetsBetween } from './match.js';
import { counted, numberText, sizeText } from './text.js';
import { fewestTicksShown } from './view.js';

const mostIncidentsInTip = 3;

/**
 * Shows `length` ticks from `from`, or as near as the match allows.
 * @param {App} app
 * @param {number} from
 * @param {number} length
 */
function showTicks({ match, update }, from, length) {
    const shown = Math.min(Math.max(length, fewestTicksShown), match.last + 1 - match.first);
    const start = Math.max(match.first, Math.min(from, match.last + 1 - shown));
    update({ from: start, to: start + shown }, 'zoom');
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
 * @param {Packet[]} packets
 * @param {boolean} down
 */
function lossText(packets, down) {
    const oneWay = packets.filter((packet) => packet.down === down);
    return `${numberText(oneWay.filter(isLost).length)} of ${numberText(oneWay.length)}`;
}

/**
 * @param {App} app
 * @param {number} index
 * @param {HTMLElement} canvas
 */
function listenToLane(app, index, canvas) {
    const { match, view } = app;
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
        if (drag && !drag.moved) app.update({ lane: match.lanes[index], tick: Math.floor(tickAt(event)) });
        drag = undefined;
    });
    canvas.addEventListener('pointermove', (event) => {
        if (drag) {
            drag.moved ||= Math.abs(event.clientX - drag.x) > 3;
            if (drag.moved) showTicks(app, drag.from - ticksIn(event.clientX - drag.x), view.to - view.from);
            hideTip();
            return;
        }
        const lane = match.lanes[index];
        const step = ticksPerBar(view, canvas.clientWidth);
        const tick = Math.floor(tickAt(event) / step) * step;
        const packets = packetsBetween(lane, tick, tick + step);
        const incidents = lane.incidents.filter((incident) => incident.tick >= tick && incident.tick < tick + step);
        showTip(event, [
            step === 1 ? `Tick ${tick}` : `Ticks ${tick} to ${tick + step - 1}`,
            `${sizeText(bytesIn(packets, true))} to ${lane.name}, ${sizeText(bytesIn(packets, false))} to the server`,
            `Lost: ${lossText(packets, true)} to ${lane.name}, ${lossText(packets, false)} to the server`,
            gapAt(lane, tick)?.text ?? '',
            ...incidents.slice(0, mostIncidentsInTip).map((incident) => incident.text),
            incidents.length > mostIncidentsInTip ? `${counted(incidents.length, 'event')} in all` : '',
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

/**
 * Gives each lane a row. The rows outlast new data, so that a drag and the focus do too.
 * @param {App} app
 */
function fitLaneRows(app) {
    const parent = byId('lanes');
    while (parent.children.length > app.match.lanes.length) parent.lastChild?.remove();
    while (parent.children.length < app.match.lanes.length) {
        const index = parent.children.length;
        const label = element('button', 'lane-label item');
        const canvas = element('canvas', '');
        label.addEventListener('click', () => app.update({ lane: app.match.lanes[index] }));
        listenToLane(app, index, canvas);
        parent.append(element('div', 'lane', label, canvas));
    }
    return [...parent.children];
}

/** @param {App} app */
export function setUpTimeline(app) {
    byId('lanes').addEventListener('scroll', () => renderTimeline(app, () => false));
    addEventListener('resize', () => renderTimeline(app, () => false));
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
    // As in the costs and in `stats`, what never reached the server is not counted where its trace is there.
    const counts = packets.filter((packet) => packet.down || packet.read || !match.server);
    /** @param {boolean} down */
    const figures = (down) => {
        const rate = sizeText((bytesIn(counts, down) / ticks) * (match.rate || 1));
        const hasLoss = packets.some((packet) => packet.down === down && isLost(packet));
        return element(
            'div',
            'figures',
            span(down ? 'down' : 'up', `${down ? '↓' : '↑'} ${rate}/${match.rate ? 's' : 'tick'}`),
            span(`losses ${hasLoss ? 'lost' : 'faint'}`, `${lossText(packets, down)} lost`),
        );
    };
    row.children[0].replaceChildren(
        element('div', '', span('name', lane.name), span('faint', ` conn ${lane.conn}`)),
        figures(true),
        figures(false),
    );
    drawLane(/** @type {HTMLCanvasElement} */ (row.children[1]), view, lane, packets);
}

/**
 * @param {App} app
 * @param {Changed} changed
 */
export function renderTimeline(app, changed) {
    const { match, view } = app;
    const rows = fitLaneRows(app);
    const chosen = rows[match.lanes.indexOf(view.lane)];
    if (changed('lane')) chosen.scrollIntoView({ block: 'nearest' });
    if (!byId('lanes').contains(document.activeElement))
        makeTabStop(byId('lanes'), /** @type {HTMLElement} */ (chosen.children[0]));
    const frame = byId('lanes').getBoundingClientRect();
    const inSight = rows
        .map((row) => row.getBoundingClientRect())
        .map((box) => box.bottom > frame.top && box.top < frame.bottom);
    rows.forEach((row, index) => {
        row.classList.toggle('selected', row === chosen);
        if (inSight[index]) renderLane(app, match.lanes[index], row);
    });
    drawRuler(/** @type {HTMLCanvasElement} */ (byId('ruler')), view);
    fill('range', [`ticks ${Math.floor(view.from)} to ${Math.ceil(view.to) - 1}`]);
}
