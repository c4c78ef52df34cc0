// Sets the nodes that maths.py and wording.py make. A string is only ever shown, never evaluated.

#let margin = (x: 20mm, top: 24mm, bottom: 22mm)
#let hairline = 0.4pt + luma(110)
#let muted = luma(70)

#let glyph(character) = if character != "" [#symbol(character)]

// Shrinks what cannot break across lines, rather than lose its end off the page.
#let fitted(body, room) = {
  let width = measure(body).width
  if width <= room { body } else { box(scale(room / width * 100%, reflow: true, box(width: width, body))) }
}

#let wrappers = (
  display: math.display.with(cramped: false),
  inline: math.inline,
  bold: math.bold,
  sqrt: math.sqrt,
  overline: math.overline,
  underline: math.underline,
  overbrace: math.overbrace,
  underbrace: math.underbrace,
  overbracket: math.overbracket,
  underbracket: math.underbracket,
  cancel: math.cancel,
  phantom: hide,
  boxed: body => box(stroke: 0.4pt, inset: (x: 3pt), outset: (y: 4pt), math.equation(body)),
)

#let maths(nodes) = {
  []
  for node in nodes {
    if type(node) == str {
      node
      continue
    }
    let (kind, ..parts) = node
    if kind == "symbol" {
      glyph(parts.first())
    } else if kind == "ordinary" {
      math.class("normal", glyph(parts.first()))
    } else if kind == "nothing" {
      math.class("normal", box())
    } else if kind == "space" {
      h(parts.first() * 1em)
    } else if kind in ("scripts", "limits") {
      let (base, scripts) = parts
      let placed = if kind == "limits" { math.limits } else { math.scripts }
      let corners = for (corner, script) in scripts { ((corner): maths(script)) }
      math.attach(placed(maths(base)), ..corners)
    } else if kind == "fraction" {
      math.frac(maths(parts.first()), maths(parts.last()))
    } else if kind == "stack" {
      math.vec(delim: none, maths(parts.first()), maths(parts.last()))
    } else if kind == "root" {
      math.root(maths(parts.last()), maths(parts.first()))
    } else if kind == "accent" {
      let (base, mark, is-wide) = parts
      math.accent(maths(base), mark, size: if is-wide { 100% + 0.2em } else { 100% })
    } else if kind == "fenced" {
      let (opening, body, closing) = parts
      math.lr(glyph(opening) + maths(body) + glyph(closing))
    } else if kind == "middle" {
      math.mid(glyph(parts.first()))
    } else if kind == "tall" {
      math.stretch(glyph(parts.first()), size: parts.last() * 1em)
    } else if kind == "matrix" {
      let rows = parts.first().map(row => row.map(cell => math.inline(maths(cell))))
      math.mat(delim: none, column-gap: 1em, row-gap: 0.35em, ..rows)
    } else if kind == "aligned" {
      let rows = parts.first().map(row => math.display(row.map(maths).join($&$.body)))
      math.vec(delim: none, gap: 0.5em, ..rows)
    } else {
      wrappers.at(kind)(maths(parts.first()))
    }
  }
}

#let centred(body) = block(width: 100%, layout(room => align(center, fitted(body, room.width))))

// A chain of equalities, which breaks before an = or a + when it is too long for a line.
#let working(pieces) = block(inset: (left: 1em), above: 0.8em, {
  set text(top-edge: "bounds", bottom-edge: "bounds")
  par(hanging-indent: 1.5em, leading: 0.7em, for (nodes, is-long) in pieces {
    let piece = box(math.equation(maths(nodes)))
    if is-long { context fitted(piece, page.width - 2 * margin.x - 4.5em.to-absolute()) } else { piece }
    sym.zws
  })
})

#let ruled(..arguments) = block(stroke: (y: 0.7pt), inset: (y: 2pt), table(
  stroke: none,
  inset: (x: 0.5em, y: 0.36em),
  ..arguments,
))
#let headed(..cells) = table.header(..cells, table.hline(stroke: hairline))

#let sample(heading, across, values) = align(center, ruled(
  columns: across,
  align: right,
  headed(table.cell(colspan: across, align: center, heading)),
  ..values,
))

#let samples(headings, parts, size) = align(center, block(breakable: false, text(size: size * 1em, grid(
  columns: parts.len(),
  column-gutter: 2em,
  ..parts.map(rows => ruled(columns: headings.len(), align: right + bottom, headed(..headings), ..rows.flatten())),
))))

#let wording(nodes) = {
  []
  for node in nodes {
    if type(node) == str {
      node
      continue
    }
    let (kind, ..parts) = node
    let first = parts.at(0, default: none)
    if kind == "maths" {
      math.equation(maths(first))
    } else if kind == "unbroken" {
      box(math.equation(maths(first)))
    } else if kind == "paragraph" {
      parbreak() + wording(first) + parbreak()
    } else if kind == "working" {
      working(first)
    } else if kind == "displayed" {
      centred(math.equation(block: true, maths(first)))
    } else if kind == "strong" {
      strong(wording(first))
    } else if kind == "emphasis" {
      emph(wording(first))
    } else if kind == "note" {
      linebreak() + text(size: 0.9em, fill: muted, wording(first))
    } else if kind == "subheading" {
      block(sticky: true, strong(wording(first)))
    } else if kind == "quote" {
      pad(x: 1.5em, wording(first))
    } else if kind == "bullets" {
      list(indent: 0.5em, ..first.map(wording))
    } else if kind == "numbered" {
      enum(indent: 0.5em, start: parts.last(), ..first.map(wording))
    } else if kind == "reasons" {
      for item in first { block(spacing: 0.8em, par(hanging-indent: 1.1em, wording(item))) }
    } else if kind == "table" {
      let (head, ..body) = first.map(row => row.map(wording))
      set text(size: parts.last() * 1em)
      align(center, ruled(columns: head.len(), align: center + horizon, headed(..head), ..body.flatten()))
    } else if kind == "sample" {
      sample(..parts)
    } else if kind == "samples" {
      samples(..parts)
    } else if kind == "figure" {
      align(center, image(bytes(first), format: "svg", width: 96mm))
    } else if kind == "code" {
      raw(first)
    } else if kind == "listing" {
      pad(left: 1em, raw(first, block: true))
    } else if kind == "break" {
      linebreak()
    } else if kind == "rule" {
      line(length: 100%, stroke: hairline)
    } else {
      panic("unknown node", kind)
    }
  }
}
