// The shapes that the map's modules share.

/** @typedef {"good" | "warn" | "bad"} Tone */
/** @typedef {{guid: string, name: string, kind: string, tone: Tone, ends: {link: Link}[]}} FabricNode */
/** @typedef {{nodes: FabricNode[], byGUID: Map<string, FabricNode>}} Fabric */
/** @typedef {{tone: Tone, state: string, ends: {node: FabricNode}[]}} Link */
/** @typedef {{name: string, members: FabricNode[]}} Group */
/** @typedef {{x: number, y: number, width: number, height: number}} Area */
/** @typedef {Area & {kind: string, key: string, level: number, members: FabricNode[], group?: Group, rack?: string}} Box */
/** @typedef {{key: string, upper: Box, lower: Box, links: Link[]}} Bundle */
/** @typedef {{group: Group, boxes: Box[], x: number, width: number}} Frame */
/** @typedef {{boxes: Box[], boxOf: Map<FabricNode, Box>, bundles: Bundle[], frames: Frame[], bounds: Area}} Layout */

/**
 * @typedef {object} View what the user has asked to see
 * @property {Set<string>} open names of groups
 * @property {Set<string>} pinned GUIDs of switches that show even if their group is closed
 * @property {Set<string>} lit GUIDs
 * @property {Set<string>} onPath GUIDs
 * @property {string} colour "state" or "load"
 * @property {string | undefined} chosen the key of a node or bundle
 * @property {{forward: Link[], back: Link[]}} [path]
 */

/**
 * @typedef {object} Sight what the camera sees
 * @property {Area} area in the layout's units
 * @property {number} scale pixels for a unit, across
 * @property {boolean} far whether switches are too small to tell apart. The picture is then in pixels, and narrower than the layout.
 * @property {{x: number, y: number}} stretch the picture's units for one of the layout
 */

/** @typedef {[key: string, make: () => Element]} Piece a part of the picture, which is made only if it is not there yet */

export {};
