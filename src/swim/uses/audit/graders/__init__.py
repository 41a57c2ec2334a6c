"""The kinds of grader that an audit can test."""
