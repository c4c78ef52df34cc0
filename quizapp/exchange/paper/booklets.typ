// Lays out a batch of exam papers, keys or solutions, or the tables, from what booklets.py says of them.

#let (contents, booklet, title, subtitle, rounding, size) = json(bytes(sys.inputs.job))
#let gutter = 2em // holds (a), (b), (c)

#set page(paper: size, margin: margin)
#set text(font: "New Computer Modern", size: (papers: 11pt, keys: 9pt, solutions: 10pt, tables: 10pt).at(booklet))
#set par(leading: 0.62em, spacing: 0.95em)
#show heading: none // headings are only the PDF's bookmarks

#let small(body) = text(size: 0.82em, fill: muted, body)
#let shortened(words) = {
  let letters = words.clusters()
  if letters.len() > 70 { letters.slice(0, 70).join() + "…" } else { words }
}

// One paper's pages, each with its number. Those to be handed out fill whole sheets.
#let pages(paper, name, body, filler: none) = {
  let (first, last) = (label("first-" + paper.number), label("last-" + paper.number))
  let number(place) = place.page() - locate(first).page() + 1
  let count() = number(locate(last)) + if filler != none { calc.rem(number(locate(last)), 2) } else { 0 }
  set page(
    header: context if number(here()) > 1 { small(shortened(title)) + h(1fr) + strong(name) },
    footer: context align(center, small[#name, page #number(here()) of #count()]),
    background: context if here().page() > locate(last).page() { place(top + center, dy: margin.top, small(filler)) },
  )
  [#heading(name)#first]
  body
  [#metadata(none)#last]
  if filler != none { pagebreak(weak: true, to: "odd") }
}

#let masthead(paper, name) = grid(
  columns: (1fr, auto),
  column-gutter: 1.5em,
  align: horizon,
  {
    text(size: 16pt, weight: "bold", title)
    block(above: 0.9em, if subtitle != "" [#subtitle #h(0.3em)·#h(0.3em) ] + paper.points)
  },
  box(stroke: 1pt, inset: (x: 10pt, y: 9pt), text(size: 16pt, weight: "bold", name)),
)

#let problem-heading(index, problem) = block(
  sticky: true,
  width: 100%,
  above: 1.7em,
  below: 0.8em,
  inset: (bottom: 0.45em),
  stroke: (bottom: 0.7pt),
  grid(
    columns: (1fr, auto),
    column-gutter: 1em,
    strong[Problem #(index + 1)] + if "title" in problem { h(0.8em) + problem.title },
    problem.points,
  ),
)

// The exam paper

#let tick-box = box(width: 0.95em, height: 0.95em, baseline: 0.14em, stroke: 0.6pt)
#let answer-box(height, unit) = rect(width: 100%, height: height, stroke: 0.6pt, align(right + horizon, small(unit)))
#let blank(name) = name + h(0.5em) + box(width: 1fr, stroke: (bottom: hairline))

#let question(part) = {
  let asked = par(hanging-indent: gutter, box(width: gutter)[(#part.label)] + wording(part.ask))
  let form = small(wording(part.form))
  let beside(answer) = grid(
    columns: (1fr, 52mm),
    column-gutter: 1.5em,
    align: horizon,
    asked + block(above: 0.55em, inset: (left: gutter), form), answer,
  )
  let below(answer) = asked + block(above: 0.55em, inset: (left: gutter), form + block(above: 0.7em, answer))

  block(breakable: part.options.len() > 8, above: 1.1em, if part.kind in ("number", "whole") {
    beside(answer-box(10mm, part.unit))
  } else if part.kind == "decision" {
    beside[#tick-box #h(0.2em) Yes #h(2em) #tick-box #h(0.2em) No]
  } else if part.kind == "formula" {
    below(answer-box(16mm, part.unit))
  } else if part.kind == "written" {
    below(stack(..(box(width: 100%, height: 8mm, stroke: (bottom: hairline)),) * 7))
  } else {
    below(for (letter, option) in part.options {
      let mark = box(width: 3.1em, tick-box + h(0.55em) + strong(letter))
      block(spacing: 0.75em, par(hanging-indent: 3.1em, mark + wording(option)))
    })
  })
}

#let exam(paper) = {
  let name = "Paper " + paper.number
  pages(paper, name, filler: [Use this page for working.], {
    masthead(paper, name)
    v(1.6em)
    grid(columns: (5fr, 3fr), column-gutter: 1.5em, blank[Name], blank[Student ID])
    v(0.3em)
    par(small[Write each answer in its box. #rounding])

    for (index, problem) in paper.problems.enumerate() {
      let body = problem-heading(index, problem) + wording(problem.statement) + problem.parts.map(question).join()
      let to-work-out = problem.parts.filter(part => part.kind in ("number", "whole", "formula")).len()
      // A problem stays on one page with its room for working, unless it is too long for that.
      context {
        let height = measure(body, width: page.width - 2 * margin.x).height
        let spare = page.height - margin.top - margin.bottom - height - if index == 0 { 55mm } else { 0mm }
        let working = calc.max(calc.min(to-work-out * 8mm, spare - 5mm), 0mm)
        if index > 0 and spare < 5mm { colbreak(weak: true) }
        block(width: 100%, breakable: index == 0 or spare < 5mm, above: 1.7em, inset: (bottom: working), body)
      }
      v(1fr)
    }
  })
}

// The key

#let key-cells(part) = if part.kind == "written" {
  (table.cell(colspan: 2, breakable: true, wording(part.answer)),)
} else if part.kind == "formula" {
  // Fractions need their whole height, and a long answer shares the next column.
  let tall(nodes) = text(top-edge: "bounds", bottom-edge: "bounds", wording(nodes))
  let mistakes = part.mistakes.map(((gives, name)) => par(hanging-indent: 1em, tall(gives) + h(0.7em) + text(fill: muted, wording(name))))
  let (answer, mistakes) = (tall(part.answer), mistakes.join())
  let cell = layout(room => if measure(answer).width < 0.27 * room.width {
    grid(columns: (2.3fr, 5.8fr), answer, mistakes)
  } else {
    par(answer) + pad(left: 28.4%, mistakes)
  })
  (table.cell(colspan: 2, cell),)
} else {
  let mistakes = part.mistakes.map(((gives, name)) => (wording(gives), text(fill: muted, wording(name))))
  (
    strong(wording(part.answer)) + if part.spread != () { linebreak() + small(wording(part.spread)) },
    grid(columns: 2, column-gutter: 0.7em, row-gutter: 0.62em, align: (right, left), ..mistakes.flatten()),
  )
}

#let key-row(part) = ([(#part.label)], wording(part.ask), ..key-cells(part), part.points)

#let key(paper) = {
  let name = "Key " + paper.number
  pages(paper, name, {
    masthead(paper, name)
    par(small[
      For Paper #paper.number. A range under an answer is how far honest rounding and printed tables
      move it. \ A step done rightly on the student's own earlier error may also earn credit.
    ])
    set table.cell(breakable: false)
    for (index, problem) in paper.problems.enumerate() {
      block(above: 1.4em, table(
        columns: (gutter, 3.8fr, 2.3fr, 6fr, 3em),
        align: (left, left, left, left, right),
        inset: (x, _) => (y: 0.5em, left: 0pt, right: if x in (0, 4) { 0pt } else { 0.8em }),
        stroke: (_, y) => (bottom: if y > 1 { 0.3pt + luma(180) }),
        table.header(
          table.cell(colspan: 5, inset: 0pt, problem-heading(index, problem)),
          ..("", "Question", "Answer", "What mistakes give", "Points").map(small),
        ),
        ..problem.parts.map(key-row).flatten(),
      ))
    }
  })
}

// The solutions

#let solutions(paper) = {
  let name = "Solutions " + paper.number
  pages(paper, name, filler: [This page is blank.], {
    masthead(paper, name)
    for (index, problem) in paper.problems.enumerate() {
      problem-heading(index, problem)
      wording(problem.statement)
      for line in problem.lines {
        let mark = box(width: gutter, if line.label != none { strong[(#line.label)] })
        let picked = if line.picked != "" { h(0.8em) + strong(line.picked) }
        block(sticky: true, above: 1.3em, below: 0.7em, par(hanging-indent: gutter, mark + emph(wording(line.title)) + picked))
        block(above: 0.7em, width: 100%, breakable: line.long, inset: (left: gutter), wording(line.body))
        wording(line.figures)
      }
    }
  })
}

// The statistical tables

#let statistical(each) = page({
  heading(each.title)
  text(size: 16pt, weight: "bold", each.title)
  par(each.caption)
  ruled(
    columns: (auto,) + (1fr,) * (each.headings.len() - 1),
    align: right,
    inset: (x: 0.3em, y: 0.4em),
    fill: (_, y) => if y > 0 and calc.even(y) { luma(240) },
    headed(..each.headings.map(strong)),
    ..each.rows.map(((first, ..cells)) => (strong(first), ..cells)).flatten(),
  )
})

#for each in contents {
  (papers: exam, keys: key, solutions: solutions, tables: statistical).at(booklet)(each)
}
