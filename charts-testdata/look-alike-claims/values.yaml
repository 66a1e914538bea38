whenDeleted: Retain
