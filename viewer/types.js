// What `crates/pliant/src/view/` writes. Units are SI, and coordinates are the world's.

/**
 * @typedef {object} Sheet Triangles, as they were at time 0.
 * @property {Float32Array} positions
 * @property {Uint32Array} triangles
 * @property {boolean} closed
 *
 * @typedef {object} BodyModel
 * @property {string} name
 * @property {"solid" | "rigid" | "collider" | "skeleton"} kind
 * @property {number[]} pose At time 0: the rotation column by column, then the position.
 * @property {number[]} [normal] A plane's, in its own axes.
 * @property {Sheet} [surface]
 * @property {Sheet} [driven]
 * @property {Sheet} [target]
 * @property {Sheet} [bone]
 * @property {{positions: Float32Array, tets?: Uint32Array, cells?: Uint32Array}} [inside]
 * @property {{positions: Float32Array, radii: Float32Array, links: Uint32Array}} [nodes]
 * @property {number} [strength] The yield strength.
 *
 * @typedef {object} Model
 * @property {BodyModel[]} bodies
 * @property {{name: string, type: string}[]} joints
 *
 * @typedef {object} Motion The state of some points.
 * @property {Float32Array} [displacement] Since time 0.
 * @property {Float32Array} [velocity]
 * @property {Float32Array} [stress] Von Mises.
 * @property {Float32Array} [pressure] Absent where nothing presses.
 *
 * @typedef {object} BodyFrame
 * @property {number[]} [pose] Only for a body that keeps its shape.
 * @property {number[]} [velocity] Of the origin of that pose.
 * @property {number[]} [spin]
 * @property {number} [peak] The greatest von Mises stress of an element, unless they are quadratic.
 * @property {Motion} [surface]
 * @property {Motion} [driven]
 * @property {Motion} [target]
 * @property {Motion} [bone]
 * @property {Motion} [inside]
 * @property {Motion} [nodes]
 *
 * @typedef {object} Frame
 * @property {number} time
 * @property {BodyFrame[]} bodies
 * @property {{count: number, points: Float32Array, forces: Float32Array}} contacts The strongest.
 *
 * @typedef {{origin: number[], direction: number[]}} Ray
 * @typedef {{center: number[], radius: number}} Ball
 * @typedef {{normal: number[], offset: number}} Plane What lies beyond it along the normal is cut away.
 */

export {};
