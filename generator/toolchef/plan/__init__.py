"""From a checked recipe to a plan: stages, effects, budgets, what is used of the API, and what is published."""

from toolchef.plan.model import Plan, ToolPlan
from toolchef.plan.planner import plan_recipe

__all__ = ["Plan", "ToolPlan", "plan_recipe"]
