from tess.sessions.store.records import Record


def record_of(*who, **fields):
    """A session that is not stored, with each field put in the part that has it."""
    record = Record(*who)
    for name in ("options", "guards", "launch", "reported"):
        part = getattr(record, name)
        record = record._replace(**{name: part._replace(**{f: fields.pop(f) for f in part._fields if f in fields})})
    return record._replace(**fields)
