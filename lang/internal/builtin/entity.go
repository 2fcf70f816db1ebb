package builtin

func entityTopic() *Topic {
	return &Topic{Title: "Entities", Module: "ecs/entity", Entries: []Entry{
		special("ENTITY_NIL", "The handle of no entity. It is never alive, and an Entity field starts as it.", "Entity"),
		special("entity-new", "The handle with the given slot and generation.", "[slot : Slot generation : Generation] : Entity"),
		special("entity-index", "An entity's slot.", "[e : Entity] : Slot"),
		special("entity-generation", "An entity's generation.", "[e : Entity] : Generation"),
		special("entity=?", "Whether two handles have the same slot and generation.", "[a : Entity b : Entity] : bool"),
		special("slot-new", "The Slot with the given number.", "[n : int] : Slot"),
		special("slot->int", "A Slot's number.", "[slot : Slot] : int"),
		special("generation-new", "The Generation with the given number.", "[n : int] : Generation"),
		special("generation->int", "A Generation's number.", "[generation : Generation] : int"),
	}}
}
