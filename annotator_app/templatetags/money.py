"""Amounts in templates."""

from django import template

from annotator_app.core import money

register = template.Library()
register.filter("money", money.show)
register.filter("major", money.to_major)
