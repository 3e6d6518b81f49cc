// <deskling-pet>: the buddy in a corner of another program's page. Only the pet itself takes a click.
import "./button.js"
import { sheet } from "./corner.js"
import { perform } from "./effects.js"
import { fetcher, follow, touch } from "./link.js"
import { change, spot } from "./spot.js"
import { pace } from "./sprite.js"

const SLOP = 6 // pixels that a click may wander
const STEP = 24
const ARROWS = { ArrowLeft: [-STEP, 0], ArrowRight: [STEP, 0], ArrowUp: [0, -STEP], ArrowDown: [0, STEP] }
// These outlast a reconnection, so that nothing is read out or played twice.
let said, played

const make = (tag, properties) => Object.assign(document.createElement(tag), properties)

class Pet extends HTMLElement {
  #root = this.attachShadow({ mode: "open" })
  #corner = make("div", { className: "corner" })
  #body = make("button", { type: "button" })
  #bubble = make("p", { className: "bubble" })
  #status = make("p", { className: "status", ariaHidden: "true" })
  #aloud = make("p", { className: "aloud", role: "status" })
  #sprite = null
  #glimpse = null
  #grip = null
  #dropped = false
  #stopEffect = null
  #ended

  connectedCallback() {
    const { signal } = (this.#ended = new AbortController())
    const on = (target, name, act) => target.addEventListener(name, act, { signal, capture: true })
    this.#root.adoptedStyleSheets = [sheet]
    on(window, "pointermove", (event) => (this.#grip ? this.#drag(event) : this.#hover(event)))
    on(window, "resize", () => this.#place(spot))
    on(spot, "change", () => this.#show(this.#glimpse))
    on(this.#body, "mousedown", (event) => event.preventDefault()) // the host's input keeps the keyboard
    on(this.#body, "pointerdown", (event) => this.#grab(event))
    on(this.#body, "lostpointercapture", () => this.#drop())
    on(this.#body, "click", (event) => (this.#dropped && event.detail) || touch("poke"))
    on(this.#body, "keydown", (event) => this.#nudge(event))
    follow((glimpse) => this.#show(glimpse), signal)
  }

  disconnectedCallback() {
    this.#ended.abort()
  }

  #show(glimpse) {
    this.#glimpse = glimpse
    if (!glimpse?.present || (spot.tucked && !glimpse.asking)) return this.#leave()
    if (!this.#sprite) this.#enter()
    const { settings, speech, effect, badge } = glimpse
    const corner = this.#corner
    corner.lang = glimpse.language
    Object.assign(corner.dataset, { theme: settings.theme, badge: badge ?? "" })
    corner.style.setProperty("--size", `${settings.size}px`)
    corner.style.setProperty("--colour", glimpse.colour)
    corner.classList.toggle("moving", pace(settings) > 0)
    corner.classList.toggle("urgent", glimpse.asking || badge === "error")
    this.#body.ariaLabel = glimpse.words.label
    this.#status.textContent = glimpse.summary
    this.#bubble.textContent = speech?.text ?? ""
    this.#bubble.classList.toggle("thought", speech?.kind === "thought")
    if (speech?.kind === "announcement" && speech.id !== said) [said, this.#aloud.textContent] = [speech.id, speech.text]
    if (!speech) this.#aloud.textContent = ""
    if (!this.#grip) this.#place(spot)
    this.#pose()
    if (effect?.at === played) return
    this.#stopEffect?.()
    this.#stopEffect = effect && perform(effect, this.#sprite, settings)
    played = effect?.at
  }

  // With a new sprite, since the last one still has the picture of an old state.
  #enter() {
    this.#sprite = make("deskling-sprite", { fetcher, ariaHidden: "true" })
    this.#corner.replaceChildren(this.#sprite, this.#body, this.#bubble, this.#status, this.#aloud)
    this.#root.append(this.#corner)
  }

  #leave() {
    this.#stopEffect?.()
    this.#stopEffect = this.#sprite = this.#grip = null
    this.#aloud.textContent = this.#corner.dataset.mouse = ""
    this.#corner.remove()
  }

  #pose() {
    const lifted = Boolean(this.#grip?.to)
    this.#corner.classList.toggle("lifted", lifted)
    this.#sprite.show({ ...this.#glimpse, ...(lifted && { pose: "dragged" }) }, this.#glimpse.settings)
  }

  #place({ right, bottom }) {
    const corner = this.#corner
    for (const [edge, gap] of Object.entries({ right, bottom }))
      corner.style.setProperty(`--${edge}`, gap === null ? "" : `${gap}px`)
    const box = corner.getBoundingClientRect()
    corner.classList.toggle("left", box.x + box.width / 2 < innerWidth / 2)
    corner.classList.toggle("high", box.y < this.#bubble.offsetHeight + 12 && box.y < innerHeight - box.bottom)
  }

  // From where it is seen, which in a small window is not where it was put.
  #gaps() {
    const { right, bottom } = getComputedStyle(this.#corner)
    return { right: parseFloat(right), bottom: parseFloat(bottom) }
  }

  #hover({ clientX: x, clientY: y, pointerType, buttons }) {
    if (!this.#sprite) return
    const box = this.#corner.getBoundingClientRect()
    const near = pointerType !== "touch" && box.left <= x && x < box.right && box.top <= y && y < box.bottom
    const mouse = !near ? "" : !buttons && this.#sprite.covers(x, y) ? "on" : "beside"
    if (this.#corner.dataset.mouse !== mouse) this.#corner.dataset.mouse = mouse
  }

  #grab({ button, pointerId, clientX: x, clientY: y }) {
    if (button) return
    this.#grip = { x, y, from: this.#gaps(), to: null }
    this.#dropped = false
    this.#body.setPointerCapture(pointerId)
  }

  #drag({ clientX, clientY }) {
    const grip = this.#grip
    const [across, down] = [clientX - grip.x, clientY - grip.y]
    if (!grip.to && Math.hypot(across, down) <= SLOP) return
    grip.to = { right: grip.from.right - across, bottom: grip.from.bottom - down }
    this.#place(grip.to)
    this.#pose()
  }

  #drop() {
    this.#dropped = Boolean(this.#grip?.to)
    this.#grip = null
    if (!this.#dropped) return
    change(this.#gaps())
    touch("drag")
  }

  #nudge(event) {
    if (!Object.hasOwn(ARROWS, event.key)) return
    event.preventDefault()
    const [[across, down], { right, bottom }] = [ARROWS[event.key], this.#gaps()]
    change({ right: right - across, bottom: bottom - down })
  }
}

if (!customElements.get("deskling-pet")) customElements.define("deskling-pet", Pet)
