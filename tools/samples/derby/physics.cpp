#include "physics.hpp"

#include "car.hpp"

#include <box2d/box2d.h>

#include <map>

namespace derby {
namespace {

b2Vec2 to_box2d(Vec2 vector) {
    return {vector.x, vector.y};
}

b2Body* add_walls(b2World& box2d, const Pitch& pitch) {
    std::vector<b2Vec2> corners(pitch.outline.size());
    std::ranges::transform(pitch.outline, corners.begin(), to_box2d);
    b2ChainShape loop;
    loop.CreateLoop(corners.data(), static_cast<int>(corners.size()));
    const b2BodyDef fixed;
    b2Body* body = box2d.CreateBody(&fixed);
    body->CreateFixture(&loop, 0);
    return body;
}

b2Body* add_body(b2World& box2d, const sheaf::Actor& actor, const b2Shape& shape, float bounce) {
    b2BodyDef definition;
    definition.type = b2_dynamicBody;
    definition.position = to_box2d(*actor.location);
    definition.angle = glm::radians(actor.rotation->yaw);
    definition.linearVelocity = to_box2d(*actor.velocity);
    b2FixtureDef fixture;
    fixture.shape = &shape;
    fixture.density = 1;
    fixture.friction = 0;
    fixture.restitution = bounce;
    b2Body* body = box2d.CreateBody(&definition);
    body->CreateFixture(&fixture);
    return body;
}

b2Body* add_car(b2World& box2d, const Car& car) {
    b2PolygonShape box;
    box.SetAsBox(Car::length / 2, Car::width / 2);
    b2Body* body = add_body(box2d, car, box, 0.3F);
    body->SetAngularVelocity(glm::radians(*car.spin));
    body->SetLinearDamping(1.1F);
    return body;
}

b2Body* add_ball(b2World& box2d, const Ball& ball) {
    b2CircleShape circle;
    circle.m_radius = Ball::radius;
    b2Body* body = add_body(box2d, ball, circle, 0.7F);
    body->SetLinearDamping(0.2F);
    return body;
}

void copy_back(const b2Body& body, sheaf::Actor& actor) {
    actor.location = Vec3(body.GetPosition().x, body.GetPosition().y, 0);
    actor.velocity = Vec3(body.GetLinearVelocity().x, body.GetLinearVelocity().y, 0);
    if (auto* car = sheaf::cast<Car>(&actor)) {
        car->rotation = sheaf::Rotator{.yaw = glm::degrees(body.GetAngle())};
        car->spin = glm::degrees(body.GetAngularVelocity());
    }
}

/// Those that this side moves. Box2D's results depend on the order of its bodies, so all sides take the same.
template <class T>
std::vector<T*> simulated(const sheaf::World& world) {
    std::vector<T*> actors = world.actors<T>();
    std::erase_if(actors, [](const T* each) { return !each->is_simulated(); });
    std::ranges::stable_sort(actors, {}, [](const T* each) { return each->net_guid().value; });
    return actors;
}

}  // namespace

void Physics::simulate(const Step& step) {
    b2World box2d({0, 0});
    std::map<const b2Body*, sheaf::Actor*> actors;
    for (Pitch* pitch : world()->actors<Pitch>()) {
        if (pitch->outline.size() >= 3) actors[add_walls(box2d, *pitch)] = pitch;
    }
    for (Ball* ball : simulated<Ball>(*world())) actors[add_ball(box2d, *ball)] = ball;
    for (Car* car : simulated<Car>(*world())) actors[add_car(box2d, *car)] = car;

    box2d.Step(seconds_of(step), 8, 3);

    for (const auto& [body, actor] : actors) {
        if (body->GetType() == b2_dynamicBody) copy_back(*body, *actor);
    }
    if (!step.is_new) return;
    for (const b2Contact* each = box2d.GetContactList(); each != nullptr; each = each->GetNext()) {
        if (each->IsTouching())
            touched.emit(*actors.at(each->GetFixtureA()->GetBody()), *actors.at(each->GetFixtureB()->GetBody()));
    }
}

}  // namespace derby
