// Ink, fog and the bomb.
import { TAU, between, clamp, disc, eased, glow, line, some } from "./strokes.js"

const INK = "#211a3e"
const WIPE = 80 // pixels around the pointer
const THROWN = 0.7 // seconds
const FUSE = 1.8

export function ink({ pen, width, height }) {
  const unit = Math.min(width, height)
  const blots = some(6, (index) => ({
    x: width * ((index % 3) + between(0.25, 0.75)) / 3,
    y: height * (Math.floor(index / 3) + between(0.3, 0.65)) / 2,
    radius: unit * between(0.06, 0.11),
    delay: between(0, 1),
    rim: some(22, (point) => (point % 2 ? between(1, 1.55) : between(0.68, 0.85))),
    specks: some(10, () => [between(0, TAU), between(1.4, 2.1), between(0.03, 0.11)]),
    drips: some(3, (drip) => [(drip - 1) * 0.42 + between(-0.1, 0.1), between(0.8, 2.2), between(0.09, 0.16)]),
  }))
  return (t) => {
    for (const { x, y, radius, delay, rim, specks, drips } of blots) {
      if (t <= delay) continue
      const size = radius * eased((t - delay) / 0.18)
      const at = (angle, reach) => [x + Math.cos(angle) * reach * size, y + Math.sin(angle) * reach * size]
      const points = rim.map((reach, index) => at((index / rim.length) * TAU, reach))
      pen.fillStyle = INK
      pen.beginPath()
      for (let index = 0; index <= points.length; index++) {
        const [here, next] = [points[index % points.length], points[(index + 1) % points.length]]
        const middle = [(here[0] + next[0]) / 2, (here[1] + next[1]) / 2]
        index ? pen.quadraticCurveTo(...here, ...middle) : pen.moveTo(...middle)
      }
      pen.fill()
      for (const [angle, reach, share] of specks) disc(pen, ...at(angle, reach), share * size, INK)
      for (const [across, length, thick] of drips) {
        const tip = [x + across * size, y + size * (0.5 + length * eased((t - delay) / 6))]
        line(pen, [[tip[0], y], tip], thick * size, INK)
        disc(pen, ...tip, thick * size * 0.75, INK)
      }
      line(pen, some(6, (step) => at(3.6 + step * 0.16, 0.55)), size * 0.08, "#ffffff38")
    }
  }
}

export function fog({ pen, width, height, signal, repaint }) {
  const SCALE = 4 // fog has no detail, so its sheet is small
  const sheet = new OffscreenCanvas(Math.ceil(width / SCALE), Math.ceil(height / SCALE))
  const mist = sheet.getContext("2d")
  mist.scale(1 / SCALE, 1 / SCALE)
  mist.fillStyle = "rgb(206 216 228 / 0.78)"
  mist.fillRect(0, 0, width + SCALE, height + SCALE)
  for (let puff = 0; puff < 46; puff++)
    glow(mist, between(0, width), between(0, height), between(90, 260), puff % 3 ? "250 252 255" : "170 185 205", 0.4)
  mist.globalCompositeOperation = "destination-out"
  let last, pending
  const wipe = ({ clientX: x, clientY: y }) => {
    const [fromX, fromY] = last ?? [x, y]
    const steps = Math.ceil(Math.hypot(x - fromX, y - fromY) / 20) || 1
    for (let step = 1; step <= steps; step++)
      glow(mist, fromX + ((x - fromX) * step) / steps, fromY + ((y - fromY) * step) / steps, WIPE, "0 0 0", 1, 0.5)
    last = [x, y]
    pending ??= requestAnimationFrame(() => ((pending = null), repaint()))
  }
  window.addEventListener("pointermove", wipe, { signal, capture: true, passive: true })
  return (t) => {
    pen.globalAlpha = eased(t / 1.2)
    pen.drawImage(sheet, 0, 0, width, height)
  }
}

export function bomb({ pen, body, width, height }) {
  const from = body()
  const [x, y, unit] = [width * between(0.4, 0.6), height * between(0.35, 0.5), Math.min(width, height)]
  const rays = some(13, (ray) => {
    const [angle, length] = [((ray + between(-0.3, 0.3)) / 13) * TAU, unit * between(0.35, 0.8)]
    return some(7, (joint) => {
      const [turn, reach] = [angle + between(-0.07, 0.07), length * (joint / 6) ** 1.6]
      return [x + Math.cos(turn) * reach, y + Math.sin(turn) * reach]
    })
  })
  const rings = rays.flatMap((ray, index) =>
    [1, 2, 3].filter((joint) => Math.random() > joint * 0.18).map((joint) => [ray[joint], rays.at(index - 1)[joint]]),
  )
  const smoke = some(14, () => [between(0, TAU), between(0.05, 0.25) * unit])

  function lit(t) {
    const share = clamp(t / THROWN)
    const swell = 0.5 + share * 0.5 + clamp(t - FUSE + 0.4) * 0.6
    pen.translate(from.x + (x - from.x) * share, from.y + (y - from.y) * share - Math.sin(share * Math.PI) * unit * 0.2)
    pen.rotate((share - 1) * TAU + 0.4)
    pen.scale(swell, swell)
    const fuse = some(8, (step) => [step ** 2 * 0.35, -46 - step * 3.5]).slice(0, 8 - Math.floor((t / FUSE) * 6))
    line(pen, fuse, 4, "#c9a36b")
    disc(pen, 0, 0, 40, "#fff")
    line(pen, [[-5, -40], [5, -40]], 14, "#596077")
    disc(pen, 0, 0, 37, "#262a3a")
    glow(pen, -13, -13, 20, "255 255 255", 0.5)
    glow(pen, ...fuse.at(-1), 15 + 4 * Math.sin(t * 30), "255 170 40", 1, 0.25)
  }

  function burst(t) {
    const joints = 1 + Math.ceil(6 * clamp(t / 0.15))
    for (const [thick, colour] of [[3.4, "#1a203066"], [1.3, "#fffffff2"]])
      for (const crack of [...rays, ...rings]) line(pen, crack.slice(0, joints), thick, colour)
    glow(pen, x, y, unit * 0.06, "255 255 255", 0.85)
    for (const [angle, reach] of t < 1.6 ? smoke : []) {
      const [across, down] = [Math.cos(angle), Math.sin(angle)].map((way) => way * reach * eased(t))
      glow(pen, x + across, y + down - t * 30, unit * 0.13, "96 98 112", 0.45 * clamp(1 - t / 1.6), 0.3)
    }
    if (t < 0.6) glow(pen, x, y, unit * 0.35 * eased(t / 0.25) + 1, "255 176 56", 1 - t / 0.6, 0.35)
  }

  return (t) => (t < FUSE ? lit(t) : burst(t - FUSE))
}
