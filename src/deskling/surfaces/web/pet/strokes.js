// What the effects draw with.
export const TAU = 2 * Math.PI
export const between = (low, high) => low + Math.random() * (high - low)
export const some = (count, make) => Array.from({ length: count }, (_, index) => make(index))
export const clamp = (value, low = 0, high = 1) => Math.min(high, Math.max(low, value))
export const eased = (share) => 1 - (1 - clamp(share)) ** 3

export function disc(pen, x, y, radius, fill) {
  pen.fillStyle = fill
  pen.beginPath()
  pen.arc(x, y, Math.max(0, radius), 0, TAU)
  pen.fill()
}

// `rgb` is three numbers, as in "255 240 200".
export function glow(pen, x, y, radius, rgb, alpha, core = 0) {
  const fill = pen.createRadialGradient(x, y, radius * core, x, y, Math.max(1, radius))
  fill.addColorStop(0, `rgb(${rgb} / ${alpha})`)
  fill.addColorStop(1, `rgb(${rgb} / 0)`)
  disc(pen, x, y, radius, fill)
}

export function line(pen, points, width, colour) {
  Object.assign(pen, { lineWidth: width, strokeStyle: colour, lineCap: "round", lineJoin: "round" })
  pen.beginPath()
  for (const [x, y] of points) pen.lineTo(x, y)
  pen.stroke()
}
