// The scenes as an SVG bar chart, with CPU on the left and bytes on the right.
import { rounded } from './suite_tables.js';

/** @import { Run } from './suite_runs.js' */

/** @type {{key: 'sheaf' | 'colyseus' | 'enet_floor', name: string, colour: string}[]} */
const contenders = [
    { key: 'sheaf', name: 'Sheaf', colour: '#0b6bcb' },
    { key: 'colyseus', name: 'Colyseus', colour: '#e08a1e' },
    { key: 'enet_floor', name: 'Bare ENet', colour: '#9aa3ad' },
];
const panels = [
    {
        key: 'cpu_ms',
        title: 'Server CPU, ms a tick',
        note: 'each scene to its own scale',
        left: 230,
        sharesScale: false,
    },
    { key: 'bytes_per_update', title: 'Bytes an update', note: 'one scale', left: 570, sharesScale: true },
];
const [width, top, sceneHeight, barStep, longestBar] = [900, 64, 72, 18, 270];

/** @type {(x: number, y: number, words: string, style?: string) => string} */
const text = (x, y, words, style = '') => `<text x="${x}" y="${y}" class="${style}">${words}</text>`;

/**
 * @param {Run[]} runs
 * @param {string} key
 */
function largest(runs, key) {
    return Math.max(...runs.flatMap((run) => contenders.map((contender) => run[contender.key]?.[key] ?? 0)));
}

/**
 * @param {Run[]} scenes
 * @param {number} index
 */
function drawScene(scenes, index) {
    const run = scenes[index];
    const y = top + index * sceneHeight;
    const parts = [
        `<path d="M20 ${y - 9}H${width - 20}" stroke="#e1e4e8"/>`,
        text(20, y + 12, run.scene, 'title'),
        text(20, y + 30, `${rounded(run.actors)} actors`, 'note'),
        text(20, y + 46, run.changes === 0 ? 'the whole join' : `${rounded(run.clients)} clients`, 'note'),
    ];
    contenders.forEach(({ key, name, colour }, row) => {
        if (!run[key]) return;
        const barTop = y + row * barStep;
        parts.push(text(panels[0].left - 10, barTop + 12, name, 'name'));
        for (const panel of panels) {
            const value = run[key]?.[panel.key];
            if (value === undefined) continue;
            const length = Math.round((longestBar * value) / largest(panel.sharesScale ? scenes : [run], panel.key));
            parts.push(`<rect x="${panel.left}" y="${barTop}" width="${length}" height="15" fill="${colour}"/>`);
            parts.push(text(panel.left + length + 6, barTop + 12, rounded(value)));
        }
    });
    return parts;
}

/** @param {Run[]} scenes */
export function drawChart(scenes) {
    const height = top + scenes.length * sceneHeight;
    return [
        `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${width} ${height}" width="${width}" role="img">`,
        '<title>Server CPU and bytes an update, by scene. Shorter is better.</title>',
        '<style>text{font:12px sans-serif;fill:#1f2328}.title{font-size:14px;font-weight:bold}',
        '.note{fill:#59636e}.name{text-anchor:end}</style>',
        // Its own ground keeps it readable on a dark page.
        `<rect width="${width}" height="${height}" fill="#fff"/>`,
        text(20, 44, 'Shorter is better', 'note'),
        ...panels.flatMap(({ left, title, note }) => [text(left, 27, title, 'title'), text(left, 44, note, 'note')]),
        ...scenes.flatMap((_, index) => drawScene(scenes, index)),
        '</svg>\n',
    ].join('\n');
}
