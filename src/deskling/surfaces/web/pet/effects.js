// Plays an `Outline.effect` on a layer over the page that takes no click.
import { bomb, fog, ink } from "./mischief.js"
import { cloud, confetti, dance } from "./shows.js"
import { pace } from "./sprite.js"

// Each takes the stage and gives a function that paints the moment `t`, in seconds.
const EFFECTS = { confetti, cloud, dance, ink, fog, bomb }
const FRAME_MS = 33
const FADE_OUT = 0.6
const STILL_AT = 0.4 // the share of an effect at which it stands, with motion off

export function perform(effect, sprite, settings = {}) {
  if (!Object.hasOwn(EFFECTS, effect.name) || document.hidden) return () => {}
  const layer = document.createElement("div")
  const canvas = layer.appendChild(document.createElement("canvas"))
  layer.dataset.desklingEffect = effect.name
  layer.ariaHidden = "true"
  Object.assign(layer.style, { position: "fixed", inset: 0, zIndex: 2147483000, pointerEvents: "none" })
  Object.assign(canvas.style, { position: "absolute", inset: 0, width: "100%", height: "100%" })
  document.body.append(layer)

  const { width, height } = layer.getBoundingClientRect()
  const ratio = Math.min(devicePixelRatio, 2)
  ;[canvas.width, canvas.height] = [width * ratio, height * ratio]
  const pen = canvas.getContext("2d")
  pen.scale(ratio, ratio)

  const ended = new AbortController()
  const speed = pace(settings)
  const began = performance.now()
  const body = () => {
    const box = sprite.getBoundingClientRect()
    return { x: box.x + box.width / 2, y: box.y + box.height / 2, side: Math.min(box.width, box.height) || 96 }
  }
  const stage = { layer, pen, width, height, sprite, settings, body, signal: ended.signal, repaint }
  const paint = EFFECTS[effect.name](stage)

  function repaint() {
    const t = speed ? (performance.now() - began) / 1000 : effect.seconds * STILL_AT
    layer.style.opacity = Math.min(1, Math.max(0, (effect.seconds - t) / FADE_OUT))
    pen.clearRect(0, 0, width, height)
    pen.save()
    paint(t)
    pen.restore()
  }

  const frames = speed && setInterval(() => document.hidden || repaint(), FRAME_MS * speed)
  const end = setTimeout(stop, effect.seconds * 1000)
  function stop() {
    clearInterval(frames)
    clearTimeout(end)
    ended.abort()
    layer.remove()
  }
  repaint()
  return stop
}
