// Draws the timeline's canvases.
import { gapAt } from './coverage.js';
import { isLost } from './match.js';
import { sizeText } from './text.js';

/** @typedef {{down: number, up: number, lostDown: number, lostUp: number, losses: number}} Bar Bytes a tick. */

/** @param {string} name */
function themeColour(name) {
    return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
}

/** @param {HTMLCanvasElement} canvas */
function clearedCanvas(canvas) {
    const [width, height] = [canvas.clientWidth, canvas.clientHeight];
    canvas.width = width * devicePixelRatio;
    canvas.height = height * devicePixelRatio;
    const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d'));
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = `10px ${themeColour('mono')}`;
    return { pen, width, height };
}

/**
 * How many ticks share a bar, so that none is thinner than 3 pixels.
 * @param {View} view
 * @param {number} width
 */
export function ticksPerBar(view, width) {
    return Math.max(1, Math.ceil((3 * (view.to - view.from)) / Math.max(width, 1)));
}

/**
 * @param {Packet[]} packets
 * @param {number} step
 */
function barsOf(packets, step) {
    /** @type {Map<number, Bar>} */
    const bars = new Map();
    for (const packet of packets) {
        const tick = packet.tick - (packet.tick % step);
        const bar = bars.get(tick) ?? { down: 0, up: 0, lostDown: 0, lostUp: 0, losses: 0 };
        bars.set(tick, bar);
        bar[packet.down ? 'down' : 'up'] += packet.bytes / step;
        if (isLost(packet)) {
            bar[packet.down ? 'lostDown' : 'lostUp'] += packet.bytes / step;
            bar.losses += 1;
        }
    }
    return bars;
}

/**
 * The scale's top. A join's burst would flatten all else, so rare peaks are cut.
 * @param {Bar[]} bars
 */
function scaleOf(bars) {
    const heights = bars.map((bar) => Math.max(bar.down, bar.up * 2)).sort((a, b) => a - b);
    return Math.ceil(Math.max(8, Math.min(heights.at(-1) ?? 0, 2 * (heights[Math.floor(heights.length * 0.9)] ?? 0))));
}

/**
 * Shades and names each stretch in which the player is not there, or a trace is not.
 * @param {ReturnType<typeof clearedCanvas>} canvas
 * @param {View} view
 * @param {Lane} lane
 */
function drawGaps({ pen, width, height }, view, lane) {
    const edges = [view.from, view.to, ...lane.gaps.flatMap((gap) => [gap.from, gap.to])]
        .filter((tick) => tick >= view.from && tick <= view.to)
        .sort((a, b) => a - b);
    const starts = edges.filter(
        (tick, at) => at === 0 || gapAt(lane, tick)?.label !== gapAt(lane, edges[at - 1])?.label,
    );
    starts.forEach((tick, at) => {
        const gap = gapAt(lane, tick);
        if (!gap) return;
        const [left, right] = [tick, starts[at + 1] ?? view.to].map(
            (edge) => ((edge - view.from) / (view.to - view.from)) * width,
        );
        pen.fillStyle = themeColour('line');
        pen.fillRect(left, 0, right - left, height);
        pen.fillStyle = themeColour('faint');
        if (pen.measureText(gap.label).width + 12 < right - left) pen.fillText(gap.label, left + 6, 18);
    });
}

/**
 * Bytes to the client rise from the axis, and bytes to the server hang from it, on the same scale.
 * @param {HTMLCanvasElement} canvas
 * @param {View} view
 * @param {Lane} lane
 * @param {Packet[]} packets Those in view.
 */
export function drawLane(canvas, view, lane, packets) {
    const { pen, width, height } = clearedCanvas(canvas);
    drawGaps({ pen, width, height }, view, lane);
    const [down, up, lost, amber, bright, faint] = ['down', 'up', 'lost', 'differs', 'text', 'faint'].map(themeColour);
    const tickWidth = width / (view.to - view.from);
    const step = ticksPerBar(view, width);
    const bars = barsOf(packets, step);
    const top = scaleOf([...bars.values()]);
    const room = ((height - 12) * 2) / 3;
    const axis = Math.round(9 + room);
    const barWidth = tickWidth * step - (tickWidth * step > 4 ? 1 : 0.4);
    /** @type {(colour: string, x: number, y: number, tall: number) => void} */
    const box = (colour, x, y, tall) => {
        pen.fillStyle = colour;
        pen.fillRect(x, y, barWidth, tall);
    };
    /** @type {(bytes: number, limit: number) => number} */
    const pixels = (bytes, limit) => (bytes > 0 ? Math.max(1, (Math.min(bytes, limit) / top) * room) : 0);

    for (const [tick, bar] of bars) {
        const x = (tick - view.from) * tickWidth;
        box(down, x, axis, -pixels(bar.down, top));
        box(lost, x, axis, -pixels(bar.lostDown, top));
        box(up, x, axis + 1, pixels(bar.up, top / 2));
        box(lost, x, axis + 1, pixels(bar.lostUp, top / 2));
        if (bar.down > top) box(bright, x, axis - room, 2);
        if (bar.up > top / 2) box(bright, x, axis + room / 2 - 1, 2);
        if (bar.losses > 0) box(lost, x, 2, 3);
    }

    for (const { tick } of lane.incidents) box(amber, (tick - (tick % step) - view.from) * tickWidth, height - 3, 3);

    const cursor = (view.tick - view.from) * tickWidth;
    pen.fillStyle = pen.strokeStyle = bright;
    pen.globalAlpha = 0.16;
    pen.fillRect(cursor, 0, tickWidth, height);
    pen.globalAlpha = 0.8;
    pen.strokeRect(Math.round(cursor) - 0.5, -1, Math.round(tickWidth), height + 2);
    pen.globalAlpha = 1;
    const scale = `${sizeText(top)}/tick`;
    const left = width - pen.measureText(scale).width - 8;
    pen.clearRect(left - 3, 7, width, 15);
    pen.fillStyle = faint;
    pen.fillText(scale, left, 18);
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {View} view
 */
export function drawRuler(canvas, view) {
    const { pen, width, height } = clearedCanvas(canvas);
    const tickWidth = width / (view.to - view.from);
    const least = Math.max(1, 70 / tickWidth);
    const power = 10 ** Math.floor(Math.log10(least));
    const step = power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
    const first = Math.ceil(view.from / step) * step;
    pen.fillStyle = themeColour('faint');
    for (let mark = 0; mark * step * tickWidth < width; mark += 1) {
        const x = Math.round((first + mark * step - view.from) * tickWidth);
        pen.fillRect(x, height - 6, 1, 6);
        pen.fillText(String(first + mark * step), x + 4, height - 5);
    }
}
