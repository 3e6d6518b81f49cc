// <deskling-sprite>: plays a look's pose, with its badge. It draws only when the picture changes.
import { Reel, bakedSize, clipPath, picture } from "./reels.js"

const BADGE_SHARE = 0.3
const FULL_GAZE_AT = 160 // pixels between pet and pointer
const GLANCE_WITHIN = 700
const GLANCE_MS = 2000
const FADE_MS = 150
const RETRY_MS = 5000
const lessMotion = matchMedia("(prefers-reduced-motion: reduce)")

// Constructed, since a strict CSP refuses a <style>.
const sheet = new CSSStyleSheet()
sheet.replaceSync(`
  :host { display: block; position: relative }
  :host([hidden]) { display: none }
  canvas { position: absolute; inset: 0; width: 100%; height: 100%; object-fit: contain }
`)

// Each frame lasts this many times as long as it says. At 0 the first one stands.
export function pace({ preset, low_power, reduced_motion = "auto" } = {}) {
  const reduced = reduced_motion === "auto" ? lessMotion.matches : reduced_motion === "on"
  return preset === "still" || reduced ? 0 : low_power ? 2 : 1
}

class Sprite extends HTMLElement {
  view = null
  #fetcher = null
  #settings = {}
  #canvas = document.createElement("canvas")
  #pen = this.#canvas.getContext("2d")
  #side = 0 // in device pixels
  #inSight = false
  #reel = null
  #badge = null
  #wanted = { clip: "", badge: "" }
  #frame = 0
  #playing = 0 // the pace that the timer was set for
  #gaze = [0, 0]
  #glance = null
  #fade = null
  #drawn = []
  #timers = {}
  #unwatch = null

  constructor() {
    super()
    const root = this.attachShadow({ mode: "open" })
    root.adoptedStyleSheets = [sheet]
    root.append(this.#canvas)
  }

  get fetcher() {
    return this.#fetcher
  }

  set fetcher(fetcher) {
    this.#fetcher = fetcher
    this.#update()
  }

  show({ look, pose, badge = null, faces_right = false }, settings = {}) {
    this.view = { look, pose, badge, faces_right }
    this.#settings = settings
    this.#update()
  }

  // Whether the picture, and not the clear space around it, is at this point of the viewport.
  covers(x, y) {
    const box = this.getBoundingClientRect()
    const scale = this.#side / Math.min(box.width, box.height)
    const across = (x - box.x - box.width / 2) * scale + this.#side / 2
    const down = (y - box.y - box.height / 2) * scale + this.#side / 2
    const inside = [across, down].every((place) => place >= 0 && place < this.#side)
    return inside && this.#pen.getImageData(across, down, 1, 1).data[3] > 64
  }

  connectedCallback() {
    const ended = new AbortController()
    const options = { signal: ended.signal, passive: true }
    const update = () => this.#update()
    const sizes = new ResizeObserver(update)
    const sight = new IntersectionObserver((entries) => {
      this.#inSight = entries.at(-1).isIntersecting
      update()
    })
    sizes.observe(this)
    sight.observe(this)
    document.addEventListener("visibilitychange", update, options)
    lessMotion.addEventListener("change", update, options)
    window.addEventListener("resize", update, options) // zooming changes the pixel ratio
    window.addEventListener("pointermove", (event) => this.#lookAt(event), { ...options, capture: true })
    this.#unwatch = () => (ended.abort(), sizes.disconnect(), sight.disconnect())
  }

  disconnectedCallback() {
    this.#unwatch()
    this.#inSight = false
    this.#update()
  }

  get #visible() {
    return this.#inSight && !document.hidden
  }

  get #pace() {
    return this.#visible ? pace(this.#settings) : 0
  }

  get #frames() {
    const { rightward, frames } = this.#reel.clip
    return this.view.faces_right && rightward.length ? rightward : frames
  }

  #after(name, delay, act) {
    clearTimeout(this.#timers[name])
    this.#timers[name] = setTimeout(act, delay)
  }

  #update() {
    if (!this.view || !this.#fetcher) return
    const side = Math.round(Math.min(this.clientWidth, this.clientHeight) * devicePixelRatio)
    if (this.#visible && side) {
      this.#side = side
      this.#fetchBadge()
      this.#fetchClip()
    }
    if (this.#pace !== this.#playing) this.#play()
    this.#draw()
  }

  #retry(part, path) {
    if (this.#wanted[part] !== path) return
    this.#after(part, RETRY_MS, () => {
      if (this.#wanted[part] === path) this.#wanted[part] = ""
      this.#update()
    })
  }

  async #fetchBadge() {
    const { badge } = this.view
    const path = badge && `/v1/badges/${encodeURIComponent(badge)}?size=${bakedSize(this.#side * BADGE_SHARE)}`
    if (path === this.#wanted.badge) return
    this.#wanted.badge = path
    this.#badge = null // none is better than the last state's
    const image = path && (await picture(this.#fetcher, path).catch(() => this.#retry("badge", path)))
    if (!image || path !== this.#wanted.badge) return
    this.#badge = image
    this.#draw()
  }

  // Until there is a picture of the new pose the old one plays on, under the new badge.
  async #fetchClip() {
    const path = clipPath(this.view.look, this.view.pose, bakedSize(this.#side))
    if (path === this.#wanted.clip) return
    this.#wanted.clip = path
    const wanted = () => path === this.#wanted.clip && !(this.#reel?.path === path && this.#reel.isWhole)
    try {
      for (const kind of ["still", "whole"]) {
        const reel = wanted() && (await Reel[kind](this.#fetcher, path))
        if (wanted()) this.#load(reel)
      }
    } catch {
      this.#retry("clip", path)
    }
  }

  #load(reel) {
    if (this.#reel && this.#reel.path !== reel.path && this.#pace === 1) {
      const last = new OffscreenCanvas(this.#side, this.#side)
      const cell = this.#cell
      if (this.#reel.has(cell)) this.#drawPet(last.getContext("2d"), cell)
      this.#fade = { last, from: performance.now(), ms: FADE_MS }
    }
    if (this.#fade) this.#fade.ms = reel.clip.fade || FADE_MS
    this.#reel = reel
    this.#frame = 0
    this.#glance = null
    this.#play()
    this.#draw()
  }

  #play() {
    clearTimeout(this.#timers.frame)
    this.#playing = this.#pace
    if (this.#playing !== 1) [this.#gaze, this.#glance, this.#fade] = [[0, 0], null, null]
    if (!this.#playing) this.#frame = 0
    if (!this.#playing || !this.#reel || this.#frames.length < 2) return
    this.#after("frame", this.#frames[this.#frame % this.#frames.length].ms * this.#playing, () => {
      this.#frame = (this.#frame + 1) % this.#frames.length
      this.#play()
      this.#draw()
    })
  }

  // Pupils stay on the pointer. A pack's whole figure turns to it, so only while it moves.
  #lookAt({ clientX, clientY }) {
    if (!this.#reel || this.#pace !== 1) return
    const { gaze, glances } = this.#reel.clip
    if (!gaze && !glances.length) return
    const box = this.getBoundingClientRect()
    const [x, y] = [clientX - box.x - box.width / 2, clientY - box.y - box.height / 2]
    const distance = Math.hypot(x, y)
    this.#gaze = [x, y].map((way) => Math.round((way * gaze * this.#side) / Math.max(distance, FULL_GAZE_AT)))
    this.#glance = null
    if (glances.length && box.width / 2 < distance && distance < GLANCE_WITHIN) {
      this.#glance = glances.at(Math.round((Math.atan2(x, -y) / (2 * Math.PI)) * glances.length) % glances.length)
      this.#after("glance", GLANCE_MS, () => ((this.#glance = null), this.#draw()))
    }
    this.#draw()
  }

  get #cell() {
    return this.#glance ?? this.#frames[this.#frame % this.#frames.length].cell
  }

  #drawPet(pen, cell) {
    const [reel, side] = [this.#reel, this.#side]
    const way = this.view.faces_right && !reel.clip.rightward.length ? -1 : 1
    pen.save()
    if (way < 0) pen.setTransform(-1, 0, 0, 1, side, 0)
    reel.draw(pen, cell, 0, 0, 0, side)
    pen.globalCompositeOperation = "source-over"
    if (reel.clip.gaze) reel.draw(pen, cell, 1, this.#gaze[0] * way, this.#gaze[1], side)
    pen.restore()
  }

  #draw() {
    if (!this.#visible || !this.#side) return
    const [reel, side, pen] = [this.#reel, this.#side, this.#pen]
    const cell = reel && this.#cell
    if (reel && !reel.has(cell)) {
      reel.ready(cell).then(() => this.#draw(), () => {})
      return
    }
    const faded = this.#fade ? Math.min(1, (performance.now() - this.#fade.from) / this.#fade.ms) : 1
    const drawn = [reel, cell, side, faded, this.#badge, this.view.faces_right, ...this.#gaze]
    if (faded < 1) this.#after("fade", 30, () => this.#draw())
    else this.#fade = null
    if (drawn.every((part, index) => part === this.#drawn[index])) return
    this.#drawn = drawn
    if (this.#canvas.width !== side || this.#canvas.height !== side) this.#canvas.width = this.#canvas.height = side
    pen.clearRect(0, 0, side, side)
    pen.save()
    if (this.#fade) {
      pen.globalAlpha = 1 - faded
      pen.drawImage(this.#fade.last, 0, 0, side, side)
      pen.globalAlpha = faded
      pen.globalCompositeOperation = "lighter" // so that what both pictures cover stays solid
    }
    if (reel) this.#drawPet(pen, cell)
    pen.restore()
    const corner = Math.round(side * BADGE_SHARE)
    pen.imageSmoothingQuality = "high"
    if (this.#badge) pen.drawImage(this.#badge, side - corner, 0, corner, corner)
  }
}

if (!customElements.get("deskling-sprite")) customElements.define("deskling-sprite", Sprite)
