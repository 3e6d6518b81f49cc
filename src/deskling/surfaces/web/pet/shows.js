// Confetti, the rain cloud and the stage dance.
import { TAU, between, clamp, disc, eased, glow, line, some } from "./strokes.js"

const COLOURS = ["#ff5d73", "#ffb020", "#ffe14d", "#3ecf8e", "#38b6ff", "#a678ff"]

export function confetti({ pen, body, width }) {
  const { x, y, side } = body()
  const inwards = (0.5 - x / width) * 0.7
  const scraps = some(90, (index) => ({
    angle: between(-0.65, 0.65) + inwards,
    reach: between(0.7, 2.6) * side,
    delay: between(0, 0.25),
    spin: between(4, 11),
    size: between(5, 9),
    colour: COLOURS[index % COLOURS.length],
  }))
  return (now) => {
    for (const { angle, reach, delay, spin, size, colour } of scraps) {
      const t = now - delay
      if (t < 0) continue
      const flown = reach * (1 - Math.exp(-3.5 * t))
      const fallen = side * 0.75 * (t - (1 - Math.exp(-2 * t)) / 2)
      pen.save()
      pen.translate(x + Math.sin(angle) * flown + Math.sin(t * spin * 0.5) * 6, y - Math.cos(angle) * flown + fallen)
      pen.rotate(t * spin * 0.4 + spin)
      pen.scale(1, Math.cos(t * spin))
      pen.fillStyle = colour
      pen.fillRect(-size / 2, -size / 3, size, size / 1.5)
      pen.restore()
    }
  }
}

export function cloud({ pen, body }) {
  const puffs = [[-24, 4, 12], [-11, -6, 16], [9, -4, 15], [24, 5, 11], [-8, 6, 12], [9, 6, 12]]
  const drops = some(9, (index) => ({ x: -26 + index * 6.5, phase: (index * 0.382) % 1 }))
  return (t) => {
    const { x, y, side } = body()
    pen.translate(x - side * 0.1, Math.max(y - side * 0.58, side * 0.22) + Math.sin(t * 3) * 2)
    pen.scale((side / 110) * eased(t / 0.35), (side / 110) * eased(t / 0.35))
    for (const drop of drops) {
      const share = (t * 1.7 + drop.phase) % 1
      pen.globalAlpha = clamp((1 - share) * 3)
      line(pen, [[drop.x - share * 4, 14 + share * 34], [drop.x - share * 4 - 1, 20 + share * 34]], 2.2, "#58a8f0")
    }
    pen.globalAlpha = 1
    for (const [grown, fill] of [[4, "#fff"], [2, "#465066"], [0, "#94a0b8"]])
      for (const [across, down, radius] of puffs) disc(pen, across, down, radius + grown, fill)
    glow(pen, -12, -9, 13, "255 255 255", 0.45)
  }
}

export function dance({ pen, layer, sprite, settings, width, height }) {
  const side = Math.round(Math.min(384, width * 0.8, height * 0.6))
  const [x, floor] = [width / 2, height / 2 + side * 0.435]
  const dancer = layer.appendChild(document.createElement("deskling-sprite"))
  const place = { left: `${x - side / 2}px`, top: `${(height - side) / 2}px`, width: `${side}px`, height: `${side}px` }
  Object.assign(dancer.style, { position: "absolute", ...place })
  dancer.fetcher = sprite.fetcher
  if (sprite.view) dancer.show({ look: sprite.view.look, pose: "dance" }, settings)
  const sparks = some(26, () => [x + between(-1, 1) * side, floor - between(0.1, 1.3) * side, between(0, TAU)])
  return (t) => {
    dancer.style.opacity = pen.globalAlpha = eased(t / 0.5)
    glow(pen, x, height / 2, side * 1.7, "24 14 56", 0.72, 0.4)
    for (const [index, rgb] of ["255 110 190", "255 226 130", "100 200 255"].entries()) {
      const [from, to] = [x + (index - 1) * side * 0.9, x + Math.sin(t * 1.6 + index * 2.1) * side * 0.28]
      const beam = pen.createLinearGradient(0, floor - side * 1.5, 0, floor)
      beam.addColorStop(0, `rgb(${rgb} / 0)`)
      beam.addColorStop(1, `rgb(${rgb} / 0.38)`)
      pen.fillStyle = beam
      pen.beginPath()
      pen.moveTo(from, floor - side * 1.5)
      pen.ellipse(to, floor, side * 0.42, side * 0.09, 0, 0, Math.PI)
      pen.fill()
    }
    for (const [across, down, phase] of sparks) {
      const arm = 3.5 + 3.5 * Math.sin(t * 3 + phase)
      line(pen, [[across - arm, down], [across + arm, down]], 1.6, "#fff3c4")
      line(pen, [[across, down - arm], [across, down + arm]], 1.6, "#fff3c4")
    }
  }
}
