package engine

import (
	"bufio"
	"context"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/ecslisp/ecslisp/ecs/core"
	"github.com/ecslisp/ecslisp/ecs/data"
	"github.com/ecslisp/ecslisp/lang/internal/diag"
	"github.com/ecslisp/ecslisp/lang/internal/rt"
)

// eachEntity visits the entities that have all of the stores, in slot order.
func (e *Engine) eachEntity(t *rt.Thread, stores []*core.Store, visit func(*core.Cursor)) {
	query := core.Query{Steady: true}
	for _, store := range stores {
		query.With = append(query.With, store.Key.ID)
	}
	cursor := t.Scope.Open(e.machine.World.Core, &query)
	for cursor.Next() {
		t.Work(1)
		visit(cursor)
	}
	cursor.Close()
}

// filledStores returns the stores of the components that some entity has.
func (e *Engine) filledStores() []*core.Store {
	return slices.DeleteFunc(e.machine.World.Core.Stores(), func(s *core.Store) bool { return s.Key.Role != core.Component || s.Count == 0 })
}

// Dump writes each entity as a line of JSON.
func (e *Engine) Dump(ctx context.Context, to io.Writer) error {
	return e.between(ctx, "dump the world", func(t *rt.Thread) *Failure {
		out, stores := bufio.NewWriter(to), e.filledStores()
		values := make([]data.Value, len(stores))
		for i, store := range stores {
			values[i] = data.NewValue(store.Type)
		}
		var line []byte
		e.eachEntity(t, nil, func(c *core.Cursor) {
			line = e.appendEntityJSON(line[:0], c.Entity())
			for i, store := range stores {
				if store.Get(c.Slot, values[i]) {
					line = append(data.AppendJSONString(append(line, ','), store.Key.Name), ':')
					line = data.AppendJSON(line, store.Type, values[i], t)
				}
			}
			line = append(line, "}\n"...)
			_, _ = out.Write(line) // Flush reports it
		})
		if err := out.Flush(); err != nil {
			return failf(diag.RunTime, "cannot write the dump: %v", err).because(err)
		}
		return nil
	})
}

// appendEntityJSON opens an entity's object. No component can be called #entity or #parent.
func (e *Engine) appendEntityJSON(line []byte, entity core.Entity) []byte {
	line = data.AppendJSONString(append(line, `{"#entity":`...), entity.String())
	if parent := e.machine.World.Core.Parent(entity); parent != 0 {
		line = data.AppendJSONString(append(line, `,"#parent":`...), parent.String())
	}
	return line
}

// Table is one page of entities, with a column for each component.
type Table struct {
	Header []string
	Rows   [][]string
	// Total counts the entities of all pages.
	Total int
}

// Entities lists the entities that have all of the named components. With none named, it shows all that they have.
func (e *Engine) Entities(ctx context.Context, components []string, offset, limit int) (table Table, err error) {
	err = e.between(ctx, "list entities", func(t *rt.Thread) *Failure {
		var required []*core.Store
		for _, name := range components {
			store, failure := e.componentStore(name)
			if failure != nil {
				return failure
			}
			required = append(required, store)
		}
		var page []core.Entity
		e.eachEntity(t, required, func(c *core.Cursor) {
			if table.Total >= offset && len(page) < limit {
				page = append(page, c.Entity())
			}
			table.Total++
		})
		if len(required) == 0 {
			required = slices.DeleteFunc(e.filledStores(), func(s *core.Store) bool {
				return !slices.ContainsFunc(page, func(entity core.Entity) bool { return s.Has(entity.Slot()) })
			})
		}
		table.fill(page, required)
		return nil
	})
	return table, err
}

func (table *Table) fill(entities []core.Entity, columns []*core.Store) {
	table.Header = []string{"entity"}
	for _, store := range columns {
		table.Header = append(table.Header, store.Key.Name)
	}
	for _, entity := range entities {
		row := []string{entity.String()}
		for _, store := range columns {
			text, value := "", data.NewValue(store.Type)
			if store.Get(entity.Slot(), value) {
				text = data.Brief(store.Type, value)
			}
			row = append(row, text)
		}
		table.Rows = append(table.Rows, row)
	}
}

// Point is an entity as a view draws it.
type Point struct {
	X, Y float64
	// R, G and B are the fields of its Color, if it is Colored. IntColor says that they are ints.
	R, G, B           float64
	Colored, IntColor bool
}

// numberFields returns the named fields of t, or nil unless each is an int or a float.
func numberFields(t *data.Type, names ...string) []data.Field {
	var fields []data.Field
	for _, name := range names {
		field, ok := t.Field(name)
		if !ok || field.Type.Kind != data.KindInt && field.Type.Kind != data.KindFloat {
			return nil
		}
		fields = append(fields, field)
	}
	return fields
}

func number(page *core.Page, slot int, field data.Field) float64 {
	word := page.Column(field.Word)[slot&(core.PageSize-1)]
	if field.Type.Kind == data.KindInt {
		return float64(int64(word))
	}
	return math.Float64frombits(word)
}

// Points overwrites into with the position of each entity that has a component.
func (e *Engine) Points(component string, into []Point) ([]Point, error) {
	into = into[:0]
	err := e.between(background, "draw the world", func(t *rt.Thread) *Failure {
		store, _ := e.componentStore(component)
		if store == nil || numberFields(store.Type, "x", "y") == nil {
			return e.notDrawable(component, store != nil)
		}
		at := numberFields(store.Type, "x", "y")
		var rgb []data.Field
		colors, _ := e.componentStore("Color")
		if colors != nil {
			rgb = numberFields(colors.Type, "r", "g", "b")
		}
		e.eachEntity(t, []*core.Store{store}, func(c *core.Cursor) {
			p := Point{X: number(c.Page(0), c.Slot, at[0]), Y: number(c.Page(0), c.Slot, at[1])}
			if rgb != nil && colors.Has(c.Slot) {
				page := colors.Find(c.Slot)
				p.R, p.G, p.B = number(page, c.Slot, rgb[0]), number(page, c.Slot, rgb[1]), number(page, c.Slot, rgb[2])
				p.Colored, p.IntColor = true, rgb[0].Type.Kind == data.KindInt
			}
			into = append(into, p)
		})
		return nil
	})
	return into, err
}

func (e *Engine) notDrawable(component string, exists bool) *Failure {
	problem := "there is no component named " + strconv.Quote(component)
	if exists {
		problem = component + " has no numbers x and y to draw"
	}
	drawable := slices.DeleteFunc(e.components(), func(k *core.Key) bool { return numberFields(k.Type, "x", "y") == nil })
	if len(drawable) == 0 {
		return misuse("%s, and no component has x and y", problem)
	}
	return misuse("%s; the components with x and y are: %s", problem, strings.Join(keyNames(drawable), ", "))
}
