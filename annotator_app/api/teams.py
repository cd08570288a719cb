"""Members, invitations, assignments and the queue of tasks."""

from typing import Any

import django_filters
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotator_app.api.base import ApiView, public_url
from annotator_app.models.projects import Invitation, Membership, Project, Role
from annotator_app.models.review import Assignment
from annotator_app.selectors.access import require_role
from annotator_app.selectors.tasks import next_task
from annotator_app.services.workspace import teams


class MemberSerializer(serializers.ModelSerializer[Membership]):
    username = serializers.CharField(source="user.username", read_only=True)

    class Meta:
        model = Membership
        fields = ["id", "username", "role"]


class InvitationSerializer(serializers.ModelSerializer[Invitation]):
    link = serializers.CharField(read_only=True, help_text="Given once, on creation.")

    class Meta:
        model = Invitation
        fields = ["id", "role", "expires_at", "link"]
        read_only_fields = ["expires_at"]


class AssignmentSerializer(serializers.ModelSerializer[Assignment]):
    username = serializers.CharField(source="user.username")

    class Meta:
        model = Assignment
        fields = ["id", "video", "username"]


class AssigningSerializer(serializers.Serializer[Any]):
    usernames = serializers.ListField(child=serializers.CharField(), max_length=1_000)
    videos = serializers.ListField(
        child=serializers.IntegerField(),
        default=None,
        max_length=100_000,
        help_text="If not given: every video that is neither assigned nor finished.",
    )
    copies = serializers.IntegerField(min_value=1, default=1, help_text="People for each video.")


class NextTaskQuerySerializer(serializers.Serializer[Any]):
    after = serializers.IntegerField(default=0, help_text="The video that you are leaving.")


class AssignmentFilter(django_filters.FilterSet):
    username = django_filters.CharFilter("user__username")


class Members(ApiView):
    @extend_schema(responses=MemberSerializer(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        """The project's members, with their roles."""
        members = self.find(Project, project_id).memberships.select_related("user")
        return self.page(members.order_by("pk"), MemberSerializer)


class MemberDetail(ApiView):
    serializer_class = MemberSerializer

    def patch(self, request: Request, membership_id: int) -> Response:
        """Change a member's role."""
        membership = self.find(Membership, membership_id, Role.OWNER)
        teams.change_role(membership=membership, **self.parse(MemberSerializer))
        return Response(MemberSerializer(membership).data)

    def delete(self, request: Request, membership_id: int) -> Response:
        """Remove a member, or leave. Their work stays."""
        membership = self.find(Membership, membership_id)
        if membership.user_id != self.user.pk:
            require_role(self.user, membership.project, Role.OWNER)
        teams.change_role(membership=membership, role=None)
        return Response(status=204)


class Invitations(ApiView):
    @extend_schema(responses=InvitationSerializer(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        """Invitations that nobody has used."""
        invitations = self.find(Project, project_id, Role.OWNER).invitations.order_by("pk")
        return self.page(invitations, InvitationSerializer)

    @extend_schema(request=InvitationSerializer, responses={201: InvitationSerializer})
    def post(self, request: Request, project_id: int) -> Response:
        """Make a link with which one person can join."""
        project = self.find(Project, project_id, Role.OWNER)
        data = self.parse(InvitationSerializer)
        invitation, address = teams.invite(project=project, user=self.user, **data)
        link = public_url(request, address)
        return Response({**InvitationSerializer(invitation).data, "link": link}, status=201)


class InvitationDetail(ApiView):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, invitation_id: int) -> Response:
        """Withdraw an invitation."""
        self.find(Invitation, invitation_id, Role.OWNER).delete()
        return Response(status=204)


class Assignments(ApiView):
    queryset = Assignment.objects.none()
    filterset_class = AssignmentFilter

    @extend_schema(responses=AssignmentSerializer(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        """Who is to label which video."""
        rows = Assignment.objects.filter(video__in=self.find(Project, project_id).videos.all())
        return self.page(rows.select_related("user").order_by("pk"), AssignmentSerializer)

    @extend_schema(request=AssigningSerializer, responses={201: dict})
    def post(self, request: Request, project_id: int) -> Response:
        """Deal videos out among members. Gives how many assignments were `created`."""
        project = self.find(Project, project_id, Role.REVIEWER)
        data = self.parse(AssigningSerializer)
        created = teams.assign_videos(project=project, video_ids=data.pop("videos"), **data)
        return Response({"created": created}, status=201)


class AssignmentDetail(ApiView):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, assignment_id: int) -> Response:
        """Take a video back from the member to whom it was assigned."""
        self.find(Assignment, assignment_id, Role.REVIEWER).delete()
        return Response(status=204)


class MemberAssignments(ApiView):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, membership_id: int) -> Response:
        """Take back everything that a member was assigned."""
        member = self.find(Membership, membership_id, Role.REVIEWER)
        member.user.assignments.filter(video__project=member.project_id).delete()
        return Response(status=204)


class NextTask(ApiView):
    @extend_schema(parameters=[NextTaskQuerySerializer], responses=dict)
    def get(self, request: Request, project_id: int) -> Response:
        """The id of the `video` that you should label next, or null."""
        project = self.find(Project, project_id)
        video = next_task(
            project=project, user=self.user, **self.parse_query(NextTaskQuerySerializer)
        )
        return Response({"video": video and video.pk})


urlpatterns = [
    path("projects/<int:project_id>/members/", Members.as_view()),
    path("members/<int:membership_id>/", MemberDetail.as_view(), name="member"),
    path("members/<int:membership_id>/assignments/", MemberAssignments.as_view(), name="unassign"),
    path("projects/<int:project_id>/invitations/", Invitations.as_view(), name="invitations"),
    path("invitations/<int:invitation_id>/", InvitationDetail.as_view(), name="invitation"),
    path("projects/<int:project_id>/assignments/", Assignments.as_view(), name="assignments"),
    path("assignments/<int:assignment_id>/", AssignmentDetail.as_view()),
    path("projects/<int:project_id>/next-task/", NextTask.as_view(), name="next-task"),
]
