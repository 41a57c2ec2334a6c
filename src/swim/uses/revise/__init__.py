"""Second drafts: edit an essay so that named traits move and the rest stays."""
