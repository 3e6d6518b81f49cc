// Fetches a clip's pictures. docs/art.md describes the format.
const SIZES = [64, 128, 192, 256, 384, 512] // all that the hub bakes
const PAGE = 16
const MOST_KEPT = 64
const kept = new Map() // files as they came, oldest first; only what is on show is decoded

export const bakedSize = (pixels) => SIZES.find((size) => size >= pixels) ?? SIZES.at(-1)

function file(fetcher, path) {
  const fetched = async () => {
    const response = await fetcher(path)
    if (!response.ok) throw new Error(`${path}: ${response.status}`)
    return response.blob()
  }
  const blob = kept.get(path) ?? fetched()
  kept.delete(path)
  kept.set(path, blob)
  blob.catch(() => kept.delete(path))
  if (kept.size > MOST_KEPT) kept.delete(kept.keys().next().value)
  return blob
}

export const picture = async (fetcher, path) => createImageBitmap(await file(fetcher, path))

export function clipPath({ name, eye = "·", hat = "none", shiny = false, edition = "" }, pose, size) {
  const query = new URLSearchParams({ size, eye, hat, shiny, edition })
  return `/v1/clips/${encodeURIComponent(name)}/${encodeURIComponent(pose)}?${query}`
}

export class Reel {
  #sheets = new Map()
  #load

  constructor(path, clip, load) {
    this.path = path
    this.clip = { gaze: 0, rightward: [], glances: [], fade: 0, crisp: false, ...clip }
    this.#load = load
  }

  static async still(fetcher, path) {
    const image = await picture(fetcher, `${path}&still=true`)
    const reel = new Reel(path, { size: image.height, frames: [{ cell: 0, ms: 1000 }] }, () => image)
    return reel.ready(0)
  }

  static async whole(fetcher, path) {
    const clip = JSON.parse(await (await file(fetcher, path)).text())
    const reel = new Reel(path, clip, (page) => picture(fetcher, `${path}&page=${page}`))
    reel.isWhole = true
    return reel.ready(clip.frames[0].cell)
  }

  has(cell) {
    return this.#sheets.has(Math.floor(cell / PAGE))
  }

  // A long clip is hundreds of megabytes decoded, so two sheets are held at most.
  async ready(cell) {
    const page = Math.floor(cell / PAGE)
    if (!this.#sheets.has(page)) this.#sheets.set(page, await this.#load(page))
    if (this.#sheets.size > 2) this.#sheets.delete(this.#sheets.keys().next().value)
    return this
  }

  draw(pen, cell, row, x, y, side) {
    const { size } = this.clip
    pen.imageSmoothingEnabled = !this.clip.crisp
    pen.imageSmoothingQuality = "high"
    const sheet = this.#sheets.get(Math.floor(cell / PAGE))
    pen.drawImage(sheet, (cell % PAGE) * size, row * size, size, size, x, y, side, side)
  }
}
