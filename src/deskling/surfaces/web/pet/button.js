// <deskling-button>: tucks the pet away and brings it back.
import { fetcher, follow } from "./link.js"
import { change, spot } from "./spot.js"
import "./sprite.js"

const sheet = new CSSStyleSheet()
sheet.replaceSync(`
  :host { display: contents }
  button { all: unset; display: block; flex: none; padding: 2px; border-radius: 50%; cursor: pointer }
  button:hover { background: #8882 }
  button:focus-visible { outline: 2px solid Highlight }
  deskling-sprite { width: 26px; height: 26px }
  .tucked deskling-sprite { filter: grayscale(1); opacity: 0.6 }
`)

class Button extends HTMLElement {
  #root = this.attachShadow({ mode: "open" })
  #button = document.createElement("button")
  #sprite = this.#button.appendChild(document.createElement("deskling-sprite"))
  #glimpse = null
  #ended

  connectedCallback() {
    const { signal } = (this.#ended = new AbortController())
    this.#root.adoptedStyleSheets = [sheet]
    this.#sprite.fetcher = fetcher
    this.#button.type = "button"
    this.#button.onmousedown = (event) => event.preventDefault() // the host's input keeps the keyboard
    this.#button.onclick = () => change({ tucked: !spot.tucked })
    spot.addEventListener("change", () => this.#show(this.#glimpse), { signal })
    follow((glimpse) => this.#show(glimpse), signal)
  }

  disconnectedCallback() {
    this.#ended.abort()
  }

  #show(glimpse) {
    const button = this.#button
    this.#glimpse = glimpse
    if (!glimpse?.present) return button.remove()
    if (!button.parentNode) this.#root.append(button)
    button.lang = glimpse.language
    button.title = button.ariaLabel = spot.tucked ? glimpse.words.show : glimpse.words.hide
    button.classList.toggle("tucked", spot.tucked)
    this.#sprite.show({ look: glimpse.look, pose: "idle" }, { preset: "still" })
  }
}

if (!customElements.get("deskling-button")) customElements.define("deskling-button", Button)
