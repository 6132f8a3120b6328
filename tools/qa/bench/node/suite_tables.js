// The suite's results as Markdown.

/** @import { ClassRow, Microbenchmark, Numbers, Results, Run, Saves, Tracing } from './suite_runs.js' */

/**
 * To three digits, since runs differ by more than a fourth would tell.
 * @param {number | undefined} number
 */
export function rounded(number) {
    return number === undefined || Number.isNaN(number)
        ? ''
        : number.toLocaleString('en-US', { maximumSignificantDigits: 3 });
}

/** @param {string[][]} rows The first is the head. */
function table([head, ...rows]) {
    const line = (/** @type {string[]} */ cells) => `| ${cells.join(' | ')} |`;
    return [line(head), `|---|${'--:|'.repeat(head.length - 1)}`, ...rows.map(line)].join('\n');
}

/** @param {number[]} values */
function median(values) {
    const sorted = [...values].sort((a, b) => a - b);
    return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/**
 * The median, and in brackets the least and the most unless they read the same.
 * @param {number[]} values One for each run. Those that are missing are skipped.
 * @param {string} unit
 */
export function withSpread(values, unit = '') {
    const known = values.filter(Number.isFinite);
    if (known.length === 0) return '';
    const [least, most] = [Math.min(...known), Math.max(...known)].map(rounded);
    return `${rounded(median(known))}${unit}${least === most ? '' : ` (${least} to ${most})`}`;
}

/** @type {(figures: {runs: Numbers[]} | undefined, key: string) => number[]} */
const each = (figures, key) => figures?.runs.map((run) => run[key]) ?? [];
/**
 * For contenders that took turns, so that each run is compared with the one beside it.
 * @type {(parts: number[], wholes: number[]) => string}
 */
const pairedRatio = (parts, wholes) =>
    withSpread(
        parts.map((part, run) => part / wholes[run]),
        '×',
    );
/**
 * For runs that were made apart, so that each is compared with the other's median.
 * @type {(parts: number[], wholes: number[]) => string}
 */
const ratioToMedian = (parts, wholes) =>
    parts === wholes
        ? ''
        : pairedRatio(
              parts,
              parts.map(() => median(wholes)),
          );

/**
 * @param {Run[]} scenes
 * @param {Record<string, (run: Run) => string>} rows By title.
 */
function byScene(scenes, rows) {
    const body = Object.entries(rows).map(([title, cell]) => [title, ...scenes.map(cell)]);
    return table([['', ...scenes.map((run) => `\`${run.scene}\``)], ...body]);
}

/** @typedef {'sheaf' | 'enet_floor' | 'colyseus'} Contender */
/** @type {(contender: Contender, key: string) => (run: Run) => string} */
const figure = (contender, key) => (run) => withSpread(each(run[contender], key));
/** @type {(part: Contender, whole: Contender, key: string) => (run: Run) => string} */
const ratio = (part, whole, key) => (run) => pairedRatio(each(run[part], key), each(run[whole], key));

/**
 * @param {string} title
 * @param {[string, Run][]} runs The first is what the others are compared with.
 */
function againstFirst(title, runs) {
    const [cpu, bytes] = ['cpu_ms', 'bytes_per_update'].map((key) => runs.map(([, run]) => each(run.sheaf, key)));
    const rows = runs.map(([name], row) => [
        name,
        withSpread(cpu[row]),
        ratioToMedian(cpu[row], cpu[0]),
        withSpread(bytes[row]),
        ratioToMedian(bytes[row], bytes[0]),
    ]);
    return table([[title, 'CPU, ms', 'To the first', 'Bytes an update', 'To the first'], ...rows]);
}

/** @param {ClassRow[]} rows Those that are compared with the flat class. */
function changesTable(rows) {
    const body = rows.map((row) => [
        `${row.title} (\`${row.name}\`)`,
        withSpread(each(row, 'cpu_ms')),
        withSpread(each(row, 'cpu_ratio'), '×'),
        withSpread(each(row, 'bytes_per_update')),
        withSpread(each(row, 'client_cpu_ms')),
    ]);
    const head = ['The change is', 'Server CPU, ms', 'To the flat class', 'Bytes an update', "One client's CPU, ms"];
    return table([head, ...body]);
}

/** @param {ClassRow[]} rows Those that show what idle actors and idle subobjects cost. */
function idleTable(rows) {
    const body = rows.map((row) => [
        `${row.title} (\`${row.name}\`)`,
        ...['cpu_ms', 'client_cpu_ms'].map((key) => duration(each(row, key).map((ms) => ms * 1e6))),
    ]);
    return table([['In one tick', 'Server CPU', 'Client CPU'], ...body]);
}

/** @param {Run[]} runs The first is what the others are compared with. */
function threadsTable(runs) {
    const sending = runs.map((run) => each(run.sheaf, 'median_send_ms'));
    const rows = runs.map(({ threads, sheaf }, row) => [
        String(threads),
        withSpread(sending[row]),
        ratioToMedian(sending[row], sending[0]),
        withSpread(sheaf.runs.map((run) => run.median_tick_ms - run.median_send_ms)),
        withSpread(each(sheaf, 'median_tick_ms')),
        withSpread(each(sheaf, 'cpu_ms')),
    ]);
    const head = ['Threads', 'Sending, ms', 'To the first', 'The rest, ms', 'The whole tick, ms', 'CPU, ms'];
    return table([head, ...rows]);
}

/** @param {number[]} nanoseconds One for each run. */
function duration(nanoseconds) {
    const middle = median(nanoseconds);
    const [scale, unit] = middle >= 1e6 ? [1e6, ' ms'] : middle >= 1e3 ? [1e3, ' µs'] : [1, ' ns'];
    return withSpread(
        nanoseconds.map((time) => time / scale),
        unit,
    );
}

/** @param {Microbenchmark[]} runs Each operation at its smaller size, then at its larger. */
function bulkTable(runs) {
    const totals = runs.map(({ name, nanoseconds }) => {
        const [operation, size] = name.replace('Bulk: ', '').split('/');
        return { operation, size: Number(size), times: nanoseconds.map((time) => time * Number(size)) };
    });
    const rows = [['', `N = ${rounded(totals[0].size)}`, `N = ${rounded(totals[1].size)}`, 'Growth']];
    for (let index = 0; index < totals.length; index += 2) {
        const [small, large] = totals.slice(index, index + 2);
        const growth = ratioToMedian(large.times, small.times);
        rows.push([small.operation, duration(small.times), duration(large.times), growth]);
    }
    return table(rows);
}

/** @param {Tracing} tracing */
export function tracingTable({ rows }) {
    const body = rows.map((row) => [
        `\`${row.scene}\`: ${row.title}`,
        withSpread(each(row, 'thread_cpu_ms')),
        row.name === 'off' ? '' : withSpread(each(row, 'ratio'), '×'),
        withSpread(each(row, 'other_threads_ms').map((ms) => Math.round(ms * 100) / 100)),
        withSpread(each(row, 'rss_mib')),
    ]);
    return table([['', "The tick's thread, ms", 'To no tracing', 'Other threads, ms', 'Peak memory, MiB'], ...body]);
}

/** @param {Saves} saves Its first row has no save. */
export function savesTable({ actors, changes, rows }) {
    const [none] = rows;
    const line = (/** @type {string} */ title, /** @type {string} */ key) => [
        title,
        ...rows.map((row) => withSpread(each(row, key))),
    ];
    const overNone = rows.map((row) =>
        row === none ? '' : pairedRatio(each(row, 'moves_ms'), each(none, 'moves_ms')),
    );
    return table([
        [`${rounded(actors)} actors, ${rounded(changes)} moves`, ...rows.map((row) => row.title)],
        line('**The tick that saves, ms**', 'save_tick_ms'),
        line('The worst of them, ms', 'worst_save_tick_ms'),
        line('The moves and their tick, ms', 'moves_ms'),
        ['To those without a save', ...overNone],
        line("The store's write, off the tick's thread, ms", 'store_ms'),
        line('Records in a write', 'records'),
        line('The first save: its tick, ms', 'first_save_tick_ms'),
        line('The first save: its write, ms', 'first_store_ms'),
        line('Starting from the save, ms', 'load_ms'),
        line('The file, MiB', 'file_mib'),
    ]);
}

/**
 * @param {Results} results
 * @returns {Record<string, string>} By the name of its place on the page.
 */
export function sectionsOf(results) {
    const { machine, scenes, classes } = results;
    const size = (/** @type {Run} */ run) =>
        `${rounded(run.actors)} actors, ${rounded(run.clients)} clients, ${rounded(run.changes)} moves`;
    return {
        chart: "![Sheaf's CPU and bytes beside those of Colyseus and bare ENet](images/performance.svg)",
        comparison: byScene(scenes, {
            'Server CPU, ms: **Sheaf**': figure('sheaf', 'cpu_ms'),
            'Server CPU, ms: Colyseus': figure('colyseus', 'cpu_ms'),
            'Server CPU, ms: ENet floor': figure('enet_floor', 'cpu_ms'),
            "Colyseus's CPU over Sheaf's": ratio('colyseus', 'sheaf', 'cpu_ms'),
            "Sheaf's CPU over the floor": ratio('sheaf', 'enet_floor', 'cpu_ms'),
            'Bytes an update: **Sheaf**': figure('sheaf', 'bytes_per_update'),
            'Bytes an update: Colyseus': figure('colyseus', 'bytes_per_update'),
            "Colyseus's bytes over Sheaf's": ratio('colyseus', 'sheaf', 'bytes_per_update'),
        }),
        details: byScene(scenes, {
            'Median tick, ms': figure('sheaf', 'median_tick_ms'),
            '99th percentile, ms': figure('sheaf', 'p99_tick_ms'),
            "Server's ticks a second": figure('sheaf', 'tick_rate'),
            "Server's peak memory, MiB": figure('sheaf', 'rss_mib'),
            "Server's allocations": figure('sheaf', 'allocations'),
            'Updates delivered': figure('sheaf', 'updates'),
            'Inputs taken': figure('sheaf', 'inputs'),
            'Datagrams sent': figure('sheaf', 'datagrams_sent'),
            'Datagrams received': figure('sheaf', 'datagrams_received'),
            "One client's CPU, ms": figure('sheaf', 'client_cpu_ms'),
            "One Colyseus client's CPU, ms": figure('colyseus', 'client_cpu_ms'),
            "A client's ticks a second": figure('sheaf', 'client_tick_rate'),
        }),
        classes: changesTable(classes.rows.filter((row) => row.baseline === 'flat')),
        idle: idleTable(classes.rows.filter((row) => row.baseline !== 'flat')),
        threads: threadsTable(results.threads),
        growth: againstFirst(
            'Each sees all',
            results.growth.map((run) => [size(run), run]),
        ),
        conditions: againstFirst('`broadcast`', [
            ['As it is', scenes[0]],
            ['100 ms round trip, 5% loss each way', results.poor_link],
        ]),
        tracing: tracingTable(results.tracing),
        saves: savesTable(results.saves),
        microbenchmarks: table([
            ['', 'CPU'],
            ...results.microbenchmarks.map(({ name, nanoseconds }) => [
                name.replace(/\S+\(\)/, '`$&`'),
                duration(nanoseconds),
            ]),
        ]),
        bulk: bulkTable(results.bulk),
        machine: [
            `- ${machine.processor}, ${machine.cores} cores, ${machine.memory_gib} GiB`,
            `- ${machine.system}; ${machine.compiler} at \`-O2\`; Node ${machine.node}`,
            `- Medians of ${scenes[0].runs} runs, each of ${results.ticks} ticks after ${results.warm_up_ticks} of warm-up`,
            `- For the real classes, of ${classes.runs} runs of ${classes.ticks} ticks`,
        ].join('\n'),
    };
}

/**
 * Replaces what stands between `<!-- NAME -->` and `<!-- /NAME -->` for each section.
 * @param {string} page
 * @param {Record<string, string>} sections
 */
export function fillPage(page, sections) {
    for (const [name, text] of Object.entries(sections)) {
        const place = new RegExp(`<!-- ${name} -->[^]*<!-- /${name} -->`);
        if (!place.test(page)) throw new Error(`the page has no place for ${name}`);
        page = page.replace(place, () => `<!-- ${name} -->\n\n${text}\n\n<!-- /${name} -->`);
    }
    return page;
}
