// The shapes that the modules share. The records are those of docs/traces.md, and those that `sheaf-trace html` adds.

/** @typedef {{offset: number, bits: number, what: string, guid?: number, name?: string}} Span */
/** @typedef {{bits: number, hex?: string, spans?: Span[]}} Bits */
/** @typedef {{name: string, reliable?: boolean, args?: unknown, request?: number}} Call */
/** @typedef {{id: number, value: unknown, order?: number, keyed?: boolean}} ContainerElement */
/** @typedef {{replace: boolean, set: ContainerElement[], remove: number[]}} ContainerEdit */

/**
 * @typedef {object} Block
 * @property {number} guid
 * @property {string} [class]
 * @property {number} [bits]
 * @property {boolean} [created]
 * @property {boolean} [bound]
 * @property {boolean} [deleted]
 * @property {boolean} [hidden]
 * @property {boolean} [actor_is_outer]
 * @property {number} [outer]
 * @property {Record<string, unknown>} [properties]
 * @property {Call[]} [rpcs]
 */

/**
 * @typedef {object} Bunch
 * @property {number} tick
 * @property {number} actor
 * @property {number} bits
 * @property {number} [channel]
 * @property {boolean} [open]
 * @property {boolean} [reliable]
 * @property {boolean} [superseded]
 * @property {string | null} [close]
 * @property {{index: number, count: number}} [part]
 * @property {{id: number, parts: number, applied?: boolean}} [joint]
 * @property {{guid: number, name: string}[]} exports
 * @property {number} [archetype]
 * @property {Record<string, unknown>} [spawn]
 * @property {Block[]} blocks
 * @property {string} [hex]
 * @property {Span[]} [spans]
 * @property {Bits} [body]
 * @property {{wire: number[], part_bits?: number, body?: number[], body_bits?: number}} costs As `BunchCharges` in
 *     ledger.hpp. A list holds pairs of a purpose's index and its bits.
 */

/**
 * @typedef {object} Packet
 * @property {number} conn
 * @property {boolean} down Whether it went from the server to the client.
 * @property {number} number
 * @property {number} tick
 * @property {number} bytes
 * @property {number | undefined} overhead In bits. Undefined if the trace has no record of the packet itself.
 * @property {number} filtered The bits that the trace's filter left out.
 * @property {Bunch[]} bunches
 * @property {'' | 'acked' | 'lost' | 'missing'} status `missing` is a gap in the numbers that a receiver read.
 * @property {boolean} read Whether the receiver's trace has it.
 */

/**
 * @typedef {object} Facts
 * @property {string} [class]
 * @property {string} [path]
 * @property {string} [kind]
 * @property {number} [outer]
 * @property {number} [actor]
 * @property {number | null} [collection]
 * @property {boolean} [replicates]
 * @property {string} [reason]
 * @property {string} [blocker]
 * @property {boolean} [earlier] It existed before the trace began or resumed.
 */

/**
 * @typedef {object} Edit A step in the graph's history, as in graph_edit.hpp.
 * @property {number} tick
 * @property {string} key
 * @property {'reset' | 'remove'} [kind]
 * @property {Facts} [facts]
 * @property {Record<string, unknown>} [values]
 */

/**
 * @typedef {object} Held
 * @property {number} tick
 * @property {unknown} value A container's is a Map of its ContainerElements by id.
 * @property {unknown} first The first value that it had.
 * @property {number} wholeAt The tick at which it was last replaced, and not merely edited.
 */

/** @typedef {{tick: number, facts: Facts, values: Map<string, Held>}} Entry */
/** @typedef {{edits: Edit[], applied: number, tick: number, entries: Map<string, Entry>}} Layer */

/**
 * @typedef {object} Trace
 * @property {string} file
 * @property {boolean} isServer
 * @property {string} client
 * @property {number} rate
 * @property {Period[]} periods
 * @property {number} first
 * @property {number} last
 * @property {Map<string, Packet>} packets
 * @property {Map<number, Presence>} connections
 * @property {Map<string, Layer>} layers By the layer's name and the connection.
 * @property {Map<string, Known>} objects By their keys in the graph.
 * @property {Carried[]} bunches In the trace's order.
 * @property {Record<string, string>[]} purposes The row of each in the costs by `class`, `property` and `rpc`.
 * @property {Map<string, LostChange[]>} repairs By packet. They may concern another trace's packets.
 * @property {any[]} events Those that become incidents.
 */

/** @typedef {{from: number, isOn: boolean, filter: string, reason?: string}} Period It lasts until the next. */
/** @typedef {{from: number, to: number}} Ticks `to` is not included. */
/** @typedef {{name: string, players: string[], joined?: number, left?: number, away: Ticks[]}} Presence */
/** @typedef {{path: string, class: string, isLocal: boolean, properties: Set<string>, lives: Life[]}} Known */
/** @typedef {Ticks & {conn: number}} Life `conn` is 0 for a side's own object. */
/** @typedef {{packet: Packet, bunch: Bunch}} Carried */
/** @typedef {Carried & {lane: Lane}} Place */

/**
 * @typedef {object} LostChange As `Loss` in pairing.hpp.
 * @property {number} actor
 * @property {number} guid
 * @property {string} name
 * @property {'missing' | 'repaired' | 'moot' | 'dropped'} outcome
 * @property {{packet: number, tick: number, actor: number}} [by]
 */

/** @typedef {Ticks & {label: string, text: string, isAbsence?: boolean}} Gap The player is absent, or else a trace is. */

/**
 * @typedef {object} Incident Something that happened on a connection, other than a packet.
 * @property {number} tick
 * @property {string} kind
 * @property {string} text
 * @property {number} [guid]
 * @property {string} [member]
 * @property {string} [row] The key of the graph's row that shows it.
 */

/**
 * @typedef {object} Lane One connection.
 * @property {number} conn
 * @property {string} name
 * @property {string[]} players The secondary players who share it.
 * @property {number} [joined]
 * @property {number} [left]
 * @property {Trace} [client]
 * @property {Packet[]} packets
 * @property {Gap[]} gaps
 * @property {Incident[]} incidents
 */

/** @typedef {Map<number, {path: string, class: string}>} Names */

/**
 * @typedef {object} Match
 * @property {Trace[]} traces
 * @property {Trace | undefined} server
 * @property {Lane[]} lanes
 * @property {Names} names
 * @property {number} first
 * @property {number} last
 * @property {number} rate
 */

/**
 * @typedef {object} View What the user has chosen.
 * @property {number} from The timeline's left edge, in ticks.
 * @property {number} to Its right edge.
 * @property {number} tick
 * @property {Lane} lane
 * @property {Packet | undefined} packet
 * @property {Bunch | undefined} bunch
 * @property {Block | undefined} block
 * @property {string} tab
 * @property {string} query
 * @property {string} focus The key of the graph's marked row.
 * @property {string} filter
 * @property {boolean} onlyDifferences
 * @property {boolean} showsDefaults
 * @property {string} grouping
 * @property {boolean} oneLane
 * @property {string} cost The cost whose bunches are listed.
 */

/** @typedef {(name: keyof View) => boolean} Changed Whether a member of the view has just changed. */
/** @typedef {(match: Match) => Partial<View>} Follow */
/** @typedef {{question: string, client: string, tick: number}} Subject `question` is `PATH` or `PATH.MEMBER`. */
/** @typedef {{label: string, key?: string, title: string, run: (subject: Subject) => unknown}} RowAction */

/**
 * @typedef {object} Panel
 * @property {string} [tab]
 * @property {(keyof View)[]} [shows] It is drawn when one of these changes, and for new data. Without them, always.
 * @property {(app: App, changed: Changed) => void} render
 */

/**
 * @typedef {object} App `match` and `view` stay the same objects, but what they hold is replaced by new data.
 * @property {Match} match
 * @property {View} view
 * @property {(changes: Partial<View>, gesture?: string) => void} update See `keepAddress` for the gesture.
 * @property {(texts: string[], follow?: Follow) => void} replaceTraces What the user has chosen stays.
 * @property {(text: string, follow?: Follow) => void} extendTrace Adds to the first trace.
 * @property {(name: string, title: string, render: Panel['render']) => HTMLElement} addTab Returns its panel.
 * @property {((changed: Changed, isUser: boolean) => void)[]} listeners Called after each redraw.
 * @property {RowAction[]} rowActions
 * @property {(subject: Subject) => Promise<string>} [answerWhy]
 */

/** @typedef {'same' | 'differs' | 'withheld' | 'default' | 'unknown'} Verdict */
/** @typedef {{name: string, server: string, client: string, verdict: Verdict, note: string}} PropertyRow */

/**
 * @typedef {object} GraphNode One object on both sides.
 * @property {string} key
 * @property {Facts} facts
 * @property {boolean} onServer
 * @property {boolean} onClient
 * @property {Verdict} verdict
 * @property {string} note
 * @property {string[]} owners The players on the connection that owns its actor.
 * @property {PropertyRow[]} properties
 * @property {GraphNode[]} children
 */
