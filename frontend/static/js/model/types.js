/**
 * The shapes of the editor's data. Everything here is immutable: an edit makes new objects and
 * shares the rest, so "has this changed?" is a comparison of identities.
 *
 * @typedef {[number, number]} Point
 * @typedef {Point[]} Ring
 * @typedef {Ring[]} Part  Filled by the even-odd rule, so a ring inside another is a hole.
 * @typedef {[number, number, number, number]} Box  Left, top, right, bottom.
 * @typedef {{size: [number, number], counts: number[]}} Mask  Column-major run lengths.
 * @typedef {"person" | "tracker" | "model"} Source
 * @typedef {"boxes" | "polygons"} Kind
 * @typedef {{xyxy?: Box, parts?: Part[], mask?: Mask}} Geometry  At most one of the three.
 * @typedef {Geometry & {frame: number, occluded: boolean, outside: boolean, source: Source}} Key
 * @typedef {Partial<Key> & {frame: number, rings?: Part}} LooseKey  A key as others write it.
 * @typedef {{start: number, end: number, action: string}} Span  Includes both ends.
 * @typedef {{id: number, actor: string, actions: Span[], boxes: Key[], polygons: Key[]}} Track
 * @typedef {{tracks: Track[], labelled_frames: number[]}} Doc  Tracks are in order of id.
 * @typedef {[number, number]} Stretch  The first and the last frame.
 */

/**
 * What a track shows on one frame.
 * @typedef {object} ShapeFacts
 * @property {Kind} kind
 * @property {boolean} isKey
 * @property {boolean} occluded
 * @property {Source} source
 * @property {boolean} [ghost]  Not there: a reminder of the nearest outline, to carry here.
 * @property {boolean} [waiting]  A stand-in, until the server has matched the two key frames.
 * @typedef {Geometry & ShapeFacts} Shape
 */

/**
 * The operations of the edit protocol.
 * @typedef {object} TrackOp
 * @property {"track"} op
 * @property {number} id
 * @property {string} actor
 * @property {Span[]} [actions]
 * @property {Key[]} [boxes]
 * @property {Key[]} [polygons]
 * @property {number[]} [drop_boxes]
 * @property {number[]} [drop_polygons]
 * @typedef {{op: "delete", id: number}} DeleteOp
 * @typedef {{op: "complete" | "reopen", frames: number[]}} FramesOp
 * @typedef {TrackOp | DeleteOp | FramesOp} Op
 * @typedef {{ops: Op[], undo: Op[]}} Change  Operations, and the ones that take them back.
 */

export {};
